package text

import "strings"

// Shorten keeps the first characters of a text that has more than longest, and marks the cut.
func Shorten(text string, longest int) string {
	count := 0
	for i := range text {
		if count == longest {
			return text[:i] + "…"
		}
		count++
	}
	return text
}

// ShortenMiddle cuts a text to at most size bytes. It keeps both ends, and so the words around a huge quote.
func ShortenMiddle(text string, size int) string {
	if len(text) <= size {
		return text
	}
	const gap = "…"
	half := (size - len(gap)) / 2
	return strings.ToValidUTF8(text[:half]+gap+text[len(text)-half:], "")
}
