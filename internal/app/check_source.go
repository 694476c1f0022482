package app

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"

	"tpuboard/internal/fleet"
	"tpuboard/internal/poller"
	"tpuboard/internal/text"
)

// finding is the result of reading one source in a project, or in one of its zones.
type finding struct {
	zone        string
	counts      map[fleet.Collection]int
	unreachable []string
	simulated   bool
	failure     *fleet.Error
}

// trial is the check of one source in one project.
type trial struct {
	source
	name     fleet.Source
	project  string
	scope    fleet.Scope
	findings []finding
}

// read reads as serve would: the given zones, or else the wildcard, or else every zone.
func (t *trial) read(ctx context.Context) []finding {
	zones, byZone := t.scope.Zones, !t.name.ListsWholeProjects()
	if byZone && len(zones) > 0 {
		return t.readZones(ctx, zones)
	}
	wildcard := t.readZones(ctx, []string{fleet.AllZones})
	if !byZone || !poller.MayBeWildcard(wildcard[0].failure) {
		return wildcard
	}
	zones, _ = t.reader.Zones(ctx, t.project) // if this fails too, the wildcard's failure says more
	var usable []finding
	readable := false
	for _, found := range t.readZones(ctx, zones) {
		if found.failure == nil || found.failure.Subkind != fleet.ZoneBarred {
			usable, readable = append(usable, found), readable || found.failure == nil
		}
	}
	if !readable {
		return wildcard
	}
	return usable
}

func (t *trial) readZones(ctx context.Context, zones []string) []finding {
	findings := make([]finding, len(zones))
	var reads sync.WaitGroup
	for i, zone := range zones {
		reads.Go(func() { findings[i] = t.readZone(ctx, zone) })
	}
	reads.Wait()
	return findings
}

func (t *trial) readZone(ctx context.Context, zone string) finding {
	found := finding{zone: zone, counts: map[fleet.Collection]int{}}
	var mu sync.Mutex // collections may be read side by side
	failures := t.reader.Read(ctx, fleet.Poll{
		Project: t.project, Zone: zone,
		Known:  func(fleet.Collection, uint64) bool { return false },
		Stored: func() []*fleet.Resource { return nil },
		Visit: func(collection fleet.Collection, part fleet.Listing) error {
			mu.Lock()
			defer mu.Unlock()
			for _, item := range part.Items {
				found.counts[collection] += fleet.CountTrue(t.scope.Covers(t.project, item.Name.Zone))
			}
			found.unreachable = slices.AppendSeq(append(found.unreachable, part.Unreachable...), maps.Keys(part.Failed))
			found.simulated = found.simulated || part.Simulated
			return nil
		},
	})
	for _, collection := range t.name.Collections() {
		found.failure = cmp.Or(found.failure, fleet.AsError(failures[collection]))
	}
	slices.Sort(found.unreachable)
	found.unreachable = slices.Compact(found.unreachable)
	return found
}

func (t *trial) readable() bool {
	return !slices.ContainsFunc(t.findings, func(found finding) bool { return found.failure != nil })
}

// report prints each failure with its fix. It is a FAIL only if no source of the project can be read.
func (t *trial) report(out io.Writer, projectReadable bool) {
	for _, found := range t.findings {
		if len(found.unreachable) > 0 {
			fmt.Fprintf(out, "note  %s: Google cannot reach %s just now [%s]\n", t.project, strings.Join(found.unreachable, ", "), t.name.Label())
		}
		if found.failure == nil {
			continue
		}
		verdict := "FAIL"
		if projectReadable {
			verdict = map[bool]string{true: "off", false: "warn"}[found.failure.ShutsOut()]
		}
		advice := t.guide.Advise(found.failure, t.project, true)
		place := strings.TrimSuffix(t.project+" "+found.zone, " "+fleet.AllZones)
		reportFailure(out, verdict, place, t.name, found.failure, advice)
	}
	if t.readable() {
		fmt.Fprintf(out, "ok    %s: %s [%s]\n", t.project, t.summary(), t.name.Label())
	}
}

// summary reads "1 request, 2 nodes".
func (t *trial) summary() string {
	var counts []string
	for _, collection := range t.name.Collections() {
		total := 0
		for _, found := range t.findings {
			total += found.counts[collection]
		}
		counts = append(counts, text.Count(total, collection.Noun()))
	}
	if slices.ContainsFunc(t.findings, func(found finding) bool { return found.simulated }) {
		return strings.Join(counts, ", ") + " (simulated)"
	}
	return strings.Join(counts, ", ")
}

func reportFailure(out io.Writer, verdict, place string, source fleet.Source, failure *fleet.Error, advice fleet.Advice) {
	fmt.Fprintf(out, "%-4s  %s: %s [%s]\n      %s\n", verdict, place, advice.Title, source.Label(), cmp.Or(advice.Next, "Try again."))
	if advice.Command != "" {
		fmt.Fprintf(out, "\n        %s\n\n", advice.Command)
	}
	fmt.Fprintf(out, "      (%s) %s\n\n", failure.Kind, failure.Message)
}
