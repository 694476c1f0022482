package fleet

import (
	"slices"
	"strings"
)

// Allows reports whether a list admits a value, in any case. An empty list admits all.
func Allows(wanted []string, value string) bool {
	return len(wanted) == 0 || slices.ContainsFunc(wanted, func(w string) bool { return strings.EqualFold(w, value) })
}

func CountTrue(conditions ...bool) (n int) {
	for _, condition := range conditions {
		if condition {
			n++
		}
	}
	return n
}
