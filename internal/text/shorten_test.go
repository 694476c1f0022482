package text

import "testing"

func TestShorteningNeverSplitsACharacter(t *testing.T) {
	equal(t, []string{Shorten("größe", 5), Shorten("größe", 3), Shorten("", 0)}, []string{"größe", "grö…", ""})
	equal(t, []string{ShortenMiddle("abcdefg", 7), ShortenMiddle("abcdefgh", 7), ShortenMiddle("aöööööz", 7)}, []string{"abcdefg", "ab…gh", "a…z"})
}
