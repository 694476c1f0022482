package sim

import (
	"bytes"
	"slices"
)

// nextReply counts a get or list reply, and returns the function that each of its items passes through.
func (s *Sim) nextReply(kind string) func(item []byte) []byte {
	s.replies[kind]++
	omit := s.quirks.OmitCreateTime > 0 && s.replies[kind]%s.quirks.OmitCreateTime == 0
	return func(item []byte) []byte {
		if omit {
			item = withoutCreateTime(item)
		}
		if s.quirks.ShuffleKeys {
			item = s.withShuffledKeys(item)
		}
		return item
	}
}

// withoutCreateTime cuts the field out of cached JSON, which is far quicker than encoding the item again.
// The item's own createTime precedes any that is nested in it.
func withoutCreateTime(item []byte) []byte {
	before, rest, _ := bytes.Cut(item, []byte(`,"createTime":"`))
	_, after, _ := bytes.Cut(rest, []byte(`"`))
	return slices.Concat(before, after)
}
