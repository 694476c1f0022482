package sim

import (
	"bytes"
	"slices"
)

// withShuffledKeys reorders the labels and the metadata in cached JSON, which is far quicker than encoding the item again.
func (s *Sim) withShuffledKeys(item []byte) []byte {
	item = slices.Clone(item)
	for _, opening := range []string{`"labels":{`, `"metadata":{`} {
		for _, rest, found := bytes.Cut(item, []byte(opening)); found; _, rest, found = bytes.Cut(rest, []byte(opening)) {
			entries := mapEntries(rest)
			s.keyOrder.Shuffle(len(entries), func(i, j int) { entries[i], entries[j] = entries[j], entries[i] })
			copy(rest, bytes.Join(entries, []byte(",")))
		}
	}
	return item
}

// mapEntries splits a compact map of strings, from after its opening brace.
func mapEntries(text []byte) (entries [][]byte) {
	start, quoted := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == ',':
			entries, start = append(entries, text[start:i]), i+1
		case c == '}':
			return append(entries, text[start:i])
		}
	}
	return nil
}
