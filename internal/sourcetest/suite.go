// Package sourcetest is the contract that every source must pass: guarantees 2 to 6 and 8 of docs/guarantees.md.
// It runs the real store, poller and action runner over the source, and judges by what reached its simulated API.
package sourcetest

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"tpuboard/store"
)

type check struct {
	guarantee int
	name      string
	run       func(*testing.T, suite)
}

func checks() []check {
	return []check{
		{2, "RowsOutliveFailedReads", rowsOutliveFailedReads},
		{2, "OnlyA404Deletes", onlyA404Deletes},
		{2, "AListOverwritesNothingNewer", aListOverwritesNothingNewer},
		{2, "A404JustAfterOurCreateCountsForNothing", a404JustAfterOurCreateCountsForNothing},
		{3, "OldReadsTurnStale", oldReadsTurnStale},
		{3, "AFailureIsStaleAtOnceAndOnlyThere", aFailureIsStaleAtOnceAndOnlyThere},
		{4, "AHangingProjectDelaysNoOther", aHangingProjectDelaysNoOther},
		{4, "AHangingZoneDelaysNoOther", aHangingZoneDelaysNoOther},
		{4, "AFailingWildcardGivesWayToZones", aFailingWildcardGivesWayToZones},
		{5, "DoneOnceAtEveryCrashPoint", doneOnceAtEveryCrashPoint},
		{6, "AReplacementIsRefused", aReplacementIsRefused},
		{6, "AReplacementIsUntouchedAtEveryCrashPoint", aReplacementIsUntouchedAtEveryCrashPoint},
		{8, "KnownStatesHaveTheirPhase", knownStatesHaveTheirPhase},
		{8, "WhatIsNewIsShown", whatIsNewIsShown},
	}
}

// Run holds a source to the contract, or to only some of its guarantees.
// go test -run matches top-level names, so give each guarantee a test that is named after it.
func Run(t *testing.T, factory Factory, only ...int) {
	chosen := slices.DeleteFunc(checks(), func(c check) bool { return len(only) > 0 && !slices.Contains(only, c.guarantee) })
	if factory(t, []string{project}).ListsWholeProjects {
		chosen = slices.DeleteFunc(chosen, func(c check) bool { return c.name == "AFailingWildcardGivesWayToZones" })
	}
	if len(chosen) == 0 {
		t.Fatalf("the contract has no guarantee %v", only)
	}
	s := suite{factory, emptyDatabase(t)}
	for _, c := range chosen {
		t.Run(fmt.Sprintf("Guarantee%d%s", c.guarantee, c.name), func(t *testing.T) {
			t.Parallel()
			c.run(t, s)
		})
	}
}

type suite struct {
	factory Factory
	// database is copied for each test, which is far quicker than migrating a new one.
	database []byte
}

func emptyDatabase(t *testing.T) []byte {
	path := filepath.Join(t.TempDir(), "empty.db")
	db, err := store.Open(t.Context(), store.Options{Path: path, Now: time.Now, Disposable: true})
	must(t, err)
	must(t, db.Close())
	file, err := os.ReadFile(path)
	must(t, err)
	return file
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
