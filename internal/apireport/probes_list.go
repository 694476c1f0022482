package apireport

import (
	"cmp"
	"slices"
	"strings"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

func wildcardAccepted(s *sample, t *tally) {
	for _, accepted := range s.wildcard {
		t.count(accepted)
	}
}

func unreachableForms(s *sample, t *tally) {
	for _, p := range s.pages {
		var forms []string
		for _, location := range p.Unreachable {
			form := "as a zone"
			if !fleet.ValidZone(fleet.LastSegment(location)) {
				form = "as something other than a zone"
			}
			if strings.Contains(location, "/") {
				form += " with its path"
			}
			forms = append(forms, form)
		}
		t.countWords(forms...)
	}
}

func emptyPages(s *sample, t *tally) {
	for _, p := range s.pages {
		if p.NextPageToken != "" {
			t.count(p.size() == 0)
		}
	}
}

// largestPage reports the size of the largest page. If a token follows it, that size is Google's limit, since tpuboard asks for more.
func largestPage(s *sample, t *tally) {
	if len(s.pages) == 0 {
		return
	}
	size := slices.MaxFunc(s.pages, func(a, b page) int { return cmp.Compare(a.size(), b.size()) }).size()
	for _, p := range s.pages {
		switch {
		case size == 0:
		case p.size() < size:
			t.countWords()
		case p.NextPageToken != "":
			t.countWords(text.Count(size, "item") + " and a token")
		default:
			t.countWords(text.Count(size, "item") + " and no token")
		}
	}
}

func missingCreateTime(s *sample, t *tally) {
	for _, r := range s.requests {
		t.count(r.CreateTime == "")
		if r.got != nil {
			t.count(r.got.CreateTime == "")
		}
	}
	for _, n := range s.nodes {
		t.count(n.CreateTime == "")
	}
}

func failedReads(s *sample, t *tally) {
	for _, failure := range s.calls {
		if failure == nil {
			t.countWords()
		} else {
			t.countWords("classed as " + classOf(failure))
		}
	}
}
