package store

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"tpuboard/internal/fleet"
)

func withScript(word string) []byte {
	return fmt.Appendf(nil, `{"a":"\\","metadata":{"startup-script":%q},"z":"\""}`, strings.Repeat("echo \""+word+"\" \\\n", 100))
}

func (f *fixture) countRows(from string) int {
	f.t.Helper()
	n, err := findOne(f.t.Context(), f.reader, scanValue[int], `SELECT count(*) FROM `+from)
	must(f.t, err)
	return n
}

func (f *fixture) expectDocument(want []byte) {
	f.t.Helper()
	if got, err := f.Document(f.t.Context(), f.find().Resource); err != nil || !bytes.Equal(got, want) {
		f.t.Fatalf("%v\n got %q\nwant %q", err, got, want)
	}
}

func TestAnyDocumentReadsBackByteForByteWhileLiveAndOnceDeleted(t *testing.T) {
	f := open(t)
	f.opts.Disposable = true
	f.reopen()
	pieces := []string{`"`, `"`, `\`, `\"`, `:`, `;`, "\x00", "\x01", "\xff", "é", strings.Repeat("x", largeValueSize-1), strings.Repeat("y", 1000)}
	for seed := range 100 {
		document := "{" + strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), seed/2, 60).Example(seed), "")
		f.now = f.now.Add(time.Second)
		must(t, f.SaveFound(t.Context(), seen(f.now, active, document), f.Mark()))
		f.expectDocument([]byte(document))
		must(t, f.SaveAbsent(t.Context(), name, f.Mark()))
		f.expectDocument([]byte(document))
	}
	if f.countRows(`large_values`) == 0 {
		t.Error("nothing was cut")
	}
}

func TestAScriptIsStoredOnceAndGoesWithItsLastUse(t *testing.T) {
	f := open(t)
	ctx, created, spec := t.Context(), f.now, withScript("shared")
	expectValues := func(want int) {
		t.Helper()
		must(t, f.Prune(ctx, f.now.Add(-time.Hour)))
		if values, contents := f.countRows(`large_values`), f.countRows(`large_contents`); values != want || contents != want {
			t.Fatalf("%d values with %d contents, want %d", values, contents, want)
		}
	}
	must(t, f.AddAction(ctx, &fleet.Action{ID: "a", Intent: fleet.Intent{Verb: fleet.Create, Target: name, Spec: spec}}))
	race := &fleet.Rule{ID: "r", Kind: "race", Project: name.Project, Race: fleet.Race{Options: []fleet.RaceOption{{Target: name, Spec: spec}}}}
	must(t, f.SaveRules(ctx, RuleChange{Rule: race}))
	item := seen(created, active, string(spec))
	item.Facts.Labels = map[string]string{fleet.ActionLabel: "a"}
	must(t, f.SaveFound(ctx, item, f.Mark()))
	expectValues(1)

	// A document is replaced, ends, comes back with another script, and ends again.
	for _, word := range []string{"replaced", "latest"} {
		item.Document = withScript(word)
		must(t, f.SaveFound(ctx, item, f.Mark()))
		f.expectDocument(item.Document)
		must(t, f.SaveAbsent(ctx, name, f.Mark()))
		expectValues(2)
		f.expectDocument(item.Document)
		f.expectSpecs(spec)
	}

	must(t, f.FinishAction(ctx, "a", nil, fleet.StatusFailed, nil))
	f.now = f.now.Add(2 * time.Hour)
	expectValues(1)
	race.Finished = f.now
	must(t, f.SaveRules(ctx, RuleChange{Rule: race}))
	f.now = f.now.Add(2 * time.Hour)
	expectValues(0)
}

// expectSpecs reads the spec of the action a, of the race r, and of the fixture's request.
func (f *fixture) expectSpecs(want []byte) {
	f.t.Helper()
	action, err := f.Action(f.t.Context(), "a")
	must(f.t, err)
	rule, err := f.Rule(f.t.Context(), "r")
	must(f.t, err)
	sources, err := f.SpecSources(f.t.Context(), f.find().Resource)
	must(f.t, err)
	for i, got := range []json.RawMessage{action.Spec, rule.Race.Options[0].Spec, sources.Spec} {
		if !bytes.Equal(got, want) {
			f.t.Errorf("spec %d is %s", i, got)
		}
	}
}

func TestAMissingValueIsAnErrorAndNotAnEmptyScript(t *testing.T) {
	f := open(t)
	f.list(f.Mark(), seen(f.now, active, string(withScript("lost"))))
	_, err := f.writer.Exec(`DELETE FROM large_contents`)
	must(t, err)
	if document, err := f.Document(t.Context(), f.find().Resource); err == nil {
		t.Errorf("it reads as %s", document)
	}
	if whole, err := makeWhole([]byte(`{"startup-script":""}`), ""); err == nil {
		t.Errorf("selected without its values, it reads as %s", whole)
	}
}

func TestTheDictionaryThatStoredRowsDependOnIsUnchanged(t *testing.T) {
	if sum := sha256.Sum256([]byte(dictionary1)); hex.EncodeToString(sum[:8]) != "8196bf5876e45b58" {
		t.Errorf("its hash is %x", sum[:8])
	}
}

func TestTransactionNumbersGoOnAfterADeletionAndARestart(t *testing.T) {
	f := open(t)
	item := seen(f.now, active, `{}`)
	f.list(f.Mark(), item)
	must(t, f.SaveAbsent(t.Context(), name, f.Mark()))
	f.reopen()
	must(t, f.SaveFound(t.Context(), item, f.Mark()))
	if f.find().Deleted() {
		t.Error("the deletion counts as newer than a get that came after it")
	}
}

func TestScriptsThatStartAlikeAreToldApartWithinOneList(t *testing.T) {
	f := open(t)
	var items []fleet.Observation
	for i := range 6 * maxAlike {
		script := strings.Repeat("x", largeValueSize) + strings.Repeat(`\"`, i/2%(maxAlike+2))
		item := seen(f.now, active, `{"a":"`+script+`","b":"`+script+`"}`)
		item.Name.ID = fmt.Sprint("alike-", i)
		items = append(items, item)
	}
	f.list(f.Mark(), items...)
	for _, item := range items {
		entry, err := f.Find(t.Context(), item.Name)
		must(t, err)
		if got, err := f.Document(t.Context(), entry.Resource); err != nil || !bytes.Equal(got, item.Document) {
			t.Fatalf("%v\n got %s\nwant %s", err, got, item.Document)
		}
	}
	if values := f.countRows(`large_values`); values != maxAlike+2 {
		t.Errorf("%d values", values)
	}
}
