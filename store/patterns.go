package store

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// searchable replaces text that SQLite would refuse as a pattern, or cut short, by text that nothing stored holds either.
func searchable(text string) string {
	const longest = 2000
	if len(text) > longest || strings.ContainsRune(text, 0) || !utf8.ValidString(text) {
		return "\x01"
	}
	return text
}

// likeText is text as part of a pattern for LIKE ... ESCAPE '\', which ignores the case of ASCII letters.
func likeText(text string) string {
	return strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`).Replace(searchable(text))
}

// globText is text as part of a pattern for lower(column) GLOB. SQLite's lower knows only ASCII, so other letters get each of their cases.
func globText(text string) string {
	var pattern strings.Builder
	for _, r := range searchable(strings.ToLower(text)) {
		switch {
		case r > unicode.MaxASCII:
			pattern.WriteString("[" + string(r) + string(unicode.ToUpper(r)) + string(unicode.ToTitle(r)) + "]")
		case strings.ContainsRune("[*?", r):
			pattern.WriteString("[" + string(r) + "]")
		default:
			pattern.WriteRune(r)
		}
	}
	return pattern.String()
}

// globOfPath respells a pattern of path.Match, whose backslash GLOB does not know.
func globOfPath(pattern string) string {
	return pathEscape.ReplaceAllStringFunc(pattern, func(escaped string) string {
		if strings.ContainsAny(escaped[1:], "[*?") {
			return "[" + escaped[1:] + "]"
		}
		return escaped[1:]
	})
}

var pathEscape = regexp.MustCompile(`\\.`)

// mayBeAddress spares a search for any other text the reading of addresses.
func mayBeAddress(text string) bool {
	return strings.ContainsAny(text, ".:") && strings.Trim(text, "0123456789abcdef.: ") == ""
}
