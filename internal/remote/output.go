package remote

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"syscall"
	"unicode"
)

// unsafe reports a character that could steer a terminal, start a line or reorder the text around it.
func unsafe(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// plain makes text from Google or from users harmless.
func plain(text string) string {
	return strings.Map(func(r rune) rune {
		if unsafe(r) {
			return ' '
		}
		return r
	}, text)
}

// plainJSON escapes what encoding/json leaves as it is. Such characters occur only inside strings.
func plainJSON(encoded []byte) string {
	var out strings.Builder
	for _, r := range string(encoded) {
		if r > '~' && unsafe(r) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// print takes a reader that has left, such as head, as no failure.
func (c *Client) print(text string) error {
	if _, err := io.WriteString(c.Out, text); !errors.Is(err, syscall.EPIPE) {
		return err
	}
	return nil
}

func (c *Client) note(text string) { fmt.Fprintln(c.Err, plain(text)) }
