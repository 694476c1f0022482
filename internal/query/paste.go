package query

import (
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	"tpuboard/internal/fleet"
)

// MaxSearch is how many bytes of a search a page keeps. Its URL, and that of its stream, then pass any proxy.
const MaxSearch = 1000

// CutSearch shortens a search to MaxSearch, between two words if it can, as half a name may be another resource's.
func CutSearch(typed string) string {
	if len(typed) <= MaxSearch {
		return typed
	}
	if end := strings.LastIndexFunc(typed[:MaxSearch+1], endsName); end > 0 && end <= MaxSearch {
		return strings.ToValidUTF8(typed[:end], "")
	}
	return strings.ToValidUTF8(typed[:MaxSearch], "")
}

// paste is a log line, a command or a URL in the search box. It finds what it names by id or address.
type paste struct {
	words map[string]bool
	zones []string // those that it names, as ids repeat across zones
}

// Pasted reports that the search is taken as a text that names resources, and not word for word.
func (f Filter) Pasted() bool { return f.paste != nil }

// ParseFilter is the package's ParseFilter for a person, who may paste anything into the search box.
func (s *Snapshot) ParseFilter(collection fleet.Collection, values url.Values, me string, now time.Time) (Filter, error) {
	f := readFilter(values, me)
	typed := strings.ToLower(CutSearch(values.Get("q")))
	if len(f.terms) > maxSearchTerms || looksPasted(typed) && s.matching(collection, Filter{terms: f.terms}, now).empty() {
		f.terms, f.paste = nil, s.readPaste(typed)
	}
	return f, f.check()
}

func looksPasted(typed string) bool {
	const sentence = 6
	return len(strings.Fields(typed)) >= sentence || strings.ContainsAny(typed, "/\"'`:,[(")
}

func endsName(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.~+%", r)
}

func (s *Snapshot) readPaste(typed string) *paste {
	p := &paste{words: map[string]bool{}}
	for word := range strings.FieldsFuncSeq(typed, endsName) {
		p.words[word], p.words[strings.TrimRight(word, ".")] = true, true
		if fleet.ValidZone(word) && !s.index.byValue[ByZone][word].empty() {
			p.zones = append(p.zones, word)
		}
	}
	delete(p.words, "")
	return p
}

func (p *paste) finds(e *fleet.Entry) bool {
	inZone := len(p.zones) == 0 || slices.Contains(p.zones, e.Name.Zone) || slices.Contains(p.zones, e.RunsIn)
	return inZone && (p.names(e) || slices.ContainsFunc(e.Nodes, p.names) || p.words[strings.ToLower(e.PartOf.ID)])
}

func (p *paste) names(e *fleet.Entry) bool {
	return p.words[strings.ToLower(e.Name.ID)] ||
		slices.ContainsFunc(e.Node.Workers, func(w fleet.Worker) bool { return p.words[w.InternalIP] || p.words[w.ExternalIP] })
}
