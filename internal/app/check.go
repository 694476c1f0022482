package app

import (
	"context"
	"fmt"
	"io"
	"strings"
	"sync"

	"tpuboard/client/tpu"
	"tpuboard/internal/apireport"
	"tpuboard/internal/config"
	"tpuboard/internal/fleet"
	"tpuboard/internal/poller"
	"tpuboard/internal/text"
)

type Check struct {
	config.Google
	Report bool `help:"Print instead which of Google's undocumented behaviours each project shows, with no names or values. It only reads."`
}

// finding is the result of reading one project, or one of its zones.
type finding struct {
	zone            string
	requests, nodes int
	unreachable     []string
	simulated       bool
	failure         *fleet.Error
}

func (c *Check) Run(ctx context.Context, out io.Writer) error {
	if err := c.Clean(); err != nil {
		return err
	}
	google, err := connect(ctx, c.Google)
	if err != nil {
		return err
	}
	if c.Report {
		return apireport.Write(ctx, out, google, c.Scope())
	}
	failures := 0
	for _, project := range c.Project {
		if !report(out, project, readProject(ctx, google, project, c.Zone)) {
			failures++
		}
	}
	if failures > 0 {
		return fmt.Errorf("%s of %d cannot be fully read", text.Count(failures, "project"), len(c.Project))
	}
	fmt.Fprintln(out, "Reading works. To create, reset and delete, the account also needs roles/tpu.admin, which this does not test.")
	return nil
}

// readProject reads as serve would: the given zones, or else the wildcard, or else every zone.
func readProject(ctx context.Context, google *tpu.Client, project string, zones []string) []finding {
	if len(zones) > 0 {
		return readZones(ctx, google, project, zones)
	}
	wildcard := readZones(ctx, google, project, []string{fleet.AllZones})
	if !poller.MayBeWildcard(wildcard[0].failure) {
		return wildcard
	}
	zones, _ = google.Zones(ctx, project) // if this fails too, the wildcard's failure says more
	var usable []finding
	readable := false
	for _, found := range readZones(ctx, google, project, zones) {
		if found.failure == nil || found.failure.Subkind != fleet.ZoneBarred {
			usable, readable = append(usable, found), readable || found.failure == nil
		}
	}
	if !readable {
		return wildcard
	}
	return usable
}

func readZones(ctx context.Context, google *tpu.Client, project string, zones []string) []finding {
	findings := make([]finding, len(zones))
	var reads sync.WaitGroup
	for i, zone := range zones {
		reads.Go(func() {
			requests, err := google.List(ctx, project, zone, fleet.Requests)
			var nodes fleet.Listing
			if err == nil {
				nodes, err = google.List(ctx, project, zone, fleet.Nodes)
			}
			findings[i] = finding{zone, len(requests.Items), len(nodes.Items), requests.Unreachable, requests.Simulated, fleet.AsError(err)}
		})
	}
	reads.Wait()
	return findings
}

func report(out io.Writer, project string, findings []finding) (ok bool) {
	var total finding
	ok = true
	for _, found := range findings {
		total.requests, total.nodes, total.simulated = total.requests+found.requests, total.nodes+found.nodes, total.simulated || found.simulated
		if len(found.unreachable) > 0 {
			fmt.Fprintf(out, "note  %s: Google cannot reach %s just now\n", project, strings.Join(found.unreachable, ", "))
		}
		if found.failure == nil {
			continue
		}
		ok = false
		advice := tpu.Guide{}.Advise(found.failure, project, true)
		fmt.Fprintf(out, "FAIL  %s: %s\n      %s\n", strings.TrimSuffix(project+" "+found.zone, " "+fleet.AllZones), advice.Title, advice.Next)
		if advice.Command != "" {
			fmt.Fprintf(out, "\n        %s\n\n", advice.Command)
		}
		fmt.Fprintf(out, "      (%s) %s\n\n", found.failure.Kind, found.failure.Message)
	}
	if ok {
		mark := map[bool]string{true: " (simulated)"}[total.simulated]
		fmt.Fprintf(out, "ok    %s: %s, %s%s\n", project, text.Count(total.requests, "request"), text.Count(total.nodes, "node"), mark)
	}
	return ok
}
