package query

import (
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"tpuboard/internal/fleet"
)

// Words yields each word of the search, in lower case, with a filter that asks for that word alone.
func (f Filter) Words() iter.Seq2[string, Filter] {
	return func(yield func(string, Filter) bool) {
		for i, term := range f.terms {
			if !yield(term.text, Filter{terms: f.terms[i : i+1]}) {
				return
			}
		}
	}
}

// appendPhrases adds what an entry's row says in words, as far as time does not change it.
func appendPhrases(phrases []string, e *fleet.Entry) []string {
	add := func(shown bool, phrase string) {
		if shown && phrase != "" {
			phrases = append(phrases, phrase)
		}
	}
	add(true, e.EffectiveTier().Label())
	add(e.InCompute(), fleet.ComputeSource.Label())
	add(e.HasMaintenance(), maintenancePhrase)
	if e.Deleted() {
		return phrases // the store searches these, and knows nothing more of them
	}
	add(true, e.ShownState())
	add(e.Managed(), "GKE")
	add(e.Shape.Known(), strconv.Itoa(e.Shape.Chips)+" chips")
	add(e.Name.Collection == fleet.Nodes && e.Standalone(), "Standalone node")
	add(e.Shape.Slices > 1, "×")
	add(e.KeptAlive, "Auto-requeue")
	add(e.Lease != nil, "Lease ends in")
	add(!e.EndsAt().IsZero(), "Ends in")
	add(e.Lineage.Protected, "Protected")
	add(e.Ask.IsOpen(), "Asked back")
	add(e.Race != nil, "Race")
	if e.Action != nil {
		add(true, e.Action.Verb.Doing())
	}
	if e.Requeueing() {
		return phrases
	}
	add(true, phaseLabels[e.Phase()])
	if e.State.Cause != "" {
		add(true, e.State.Cause.Meaning())
	}
	if failure := e.Request.Failure; failure != nil && e.State.HasFailed() {
		add(true, failure.Brief())
	}
	if reason := e.Request.WaitReason; reason != nil && e.Phase() != fleet.Dead {
		add(true, reason.WaitBrief())
	}
	return phrases
}

const maintenancePhrase = "Maintenance"

var (
	phaseLabels = map[fleet.Phase]string{fleet.Running: "Running", fleet.Waiting: "Waiting", fleet.Dead: "Ended"}
	usePhrases  = map[fleet.UseState]string{fleet.UseIdle: "Idle", fleet.UseUnknown: "No data"}
)

// isIn takes only a whole word, or "run" would find all that is running. What is "Not running" is not found by "running" alone.
func (t *searchTerm) isIn(phrase string) bool {
	words := splitWords(phrase)
	for i := range words {
		rest, negated := words[i:], i > 0 && words[i-1] == "not"
		if len(t.words) > 0 && len(rest) >= len(t.words) && slices.Equal(rest[:len(t.words)], t.words) {
			return t.afterNot || !negated || rest[0] != "running"
		}
	}
	return false
}

func splitWords(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return unicode.IsSpace(r) || unicode.IsPunct(r) })
}

// beginsType finds v5litepod-16 by the name that people know it by, v5e-16.
func (t *searchTerm) beginsType(shape fleet.Shape) bool {
	_, size, _ := strings.Cut(shape.Type, "-")
	return shape.Family != "" && strings.Contains(t.text, "-") && strings.HasPrefix(shape.Family+"-"+size, t.text)
}

// showing returns a new set, which has every candidate whose row shows the term as a word.
func (x *index) showing(term *searchTerm, candidates positions, feeds fleet.Feeds, now time.Time) positions {
	found := noPositions(len(x.entries))
	for phrase, set := range x.byValue[byPhrase] {
		if term.isIn(phrase) {
			found.addAll(set)
		}
	}
	for _, set := range x.byValue[ByType] {
		if i, occurs := set.firstIn(candidates); occurs && term.beginsType(x.entries[i].Shape) {
			found.addAll(set)
		}
	}
	addIf := func(among positions, shows func(*fleet.Entry) bool) {
		for i := range among.all() {
			if candidates.has(i) && !x.entries[i].Deleted() && shows(x.entries[i]) {
				found.add(i)
			}
		}
	}
	addIf(x.mayBeTroubled, func(e *fleet.Entry) bool {
		health := e.Headline(now)
		return health.Level >= fleet.Notice && term.isIn(health.Text) || term.text == "unhealthy" && e.Trouble(now) == fleet.Alarm
	})
	for state, phrase := range usePhrases {
		if term.isIn(phrase) {
			addIf(candidates, func(e *fleet.Entry) bool { return e.UseState(now) == state })
		}
	}
	if term.isIn("Yours, mine") {
		addIf(x.byValue[byOwnedBy][term.reader], func(*fleet.Entry) bool { return term.reader != "" })
	}
	if term.isIn("Acknowledged, known") {
		addIf(candidates, func(e *fleet.Entry) bool { return len(e.Acknowledgements) > 0 && len(e.Known(now)) > 0 })
	}
	if term.isIn("Worker, workers behind") {
		addIf(candidates, func(e *fleet.Entry) bool { return e.StalledWorkers(now) > 0 })
	}
	if term.isIn("Stale") {
		addIf(candidates, func(e *fleet.Entry) bool { return feeds.Stale(e.Name, now) })
	}
	return found
}

// search removes the candidates that lack any of the terms. The trigrams spare it a look at most of them.
func (x *index) search(candidates positions, terms []searchTerm, feeds fleet.Feeds, now time.Time) {
	shown := make([]positions, len(terms))
	for i := range terms {
		shown[i] = x.showing(&terms[i], candidates, feeds, now)
		if x.trigrams != nil {
			possible := slices.Clone(candidates)
			x.trigrams.narrow(possible, terms[i])
			possible.addAll(shown[i])
			candidates.keepOnly(possible)
		}
	}
	for at := range candidates.all() {
		for i := range terms {
			if !shown[i].has(at) && !terms[i].findsWhole(x.entries[at]) {
				candidates.remove(at)
				break
			}
		}
	}
}
