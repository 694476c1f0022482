package text

import "fmt"

// InputError says what is wrong with something that a person typed. It is safe to show.
type InputError struct{ message string }

func (e *InputError) Error() string { return e.message }

func invalid(format string, args ...any) error { return &InputError{fmt.Sprintf(format, args...)} }
