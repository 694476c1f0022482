// Package apireport tells which of the Cloud TPU API's undocumented behaviours a project shows.
// It only reads, and its text holds counts and Google's own vocabulary, so that it can be shared.
package apireport

import (
	"context"
	"fmt"
	"io"
	"strings"

	"tpuboard/client/tpu"
	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

// Write reads the projects of the scope and prints a section for each. It fails, after printing, if any was not fully read.
func Write(ctx context.Context, out io.Writer, google *tpu.Client, scope fleet.Scope) error {
	fmt.Fprintf(out, "Undocumented behaviour of the Cloud TPU API (%s). This report holds no names or values.\n", google.API())
	incomplete := 0
	for i, project := range scope.Projects {
		s := collect(ctx, google, project, scope.Zones)
		if err := ctx.Err(); err != nil {
			return err
		}
		if s.incomplete {
			incomplete++
		}
		fmt.Fprintf(out, "\nproject %d: %s", i+1, s.section())
	}
	if incomplete > 0 {
		return fmt.Errorf("%s of %d could not be fully read; check without --report says why", text.Count(incomplete, "project"), len(scope.Projects))
	}
	return nil
}

func (s *sample) section() string {
	var section strings.Builder
	fmt.Fprintf(&section, "%s, %s, %s", text.Count(len(s.requests), "request"), text.Count(len(s.nodes), "node"), text.Count(len(s.operations), "operation"))
	if s.simulated {
		section.WriteString(" (simulated, so it says nothing about Google)")
	}
	if s.incomplete {
		section.WriteString(" (not fully read)")
	}
	section.WriteString("\n")
	for _, p := range probes() {
		var t tally
		p.run(s, &t)
		fmt.Fprintf(&section, "  %-18s  %-12s  %s%s\n", t.verdict(), t.counts(), p.behaviour, t.details())
	}
	return section.String()
}
