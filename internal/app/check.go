package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"tpuboard/internal/apireport"
	"tpuboard/internal/config"
	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

type Check struct {
	config.Google
	Report bool `help:"Print instead which of Google's undocumented behaviours each project shows, with no names or values. It only reads."`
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
		if !c.Scope().Reads(fleet.TPUSource) {
			return errors.New("the report is about the Cloud TPU API, so source must include tpu")
		}
		return apireport.Write(ctx, out, google.TPU, c.Scope())
	}
	failures, withoutUse, working := 0, 0, map[fleet.Source]bool{}
	for _, project := range c.Project {
		trials := c.try(ctx, sourcesOf(google), project)
		readable := slices.ContainsFunc(trials, (*trial).readable)
		failures += fleet.CountTrue(!readable)
		for _, t := range trials {
			t.report(out, readable)
			working[t.name] = working[t.name] || t.readable()
		}
		c.checkLogs(ctx, out, google.Logs, project)
		withoutUse += fleet.CountTrue(c.checkMetrics(ctx, out, google.Metrics, project))
	}
	if failures > 0 {
		return fmt.Errorf("%s of %d cannot be fully read", text.Count(failures, "project"), len(c.Project))
	}
	if withoutUse > 0 {
		fmt.Fprintf(out, "The fleet can be read, but use cannot in %s. The fix is above.\n", text.Count(withoutUse, "project"))
	} else {
		fmt.Fprintln(out, "Reading works.")
	}
	for _, name := range c.Scope().Sources {
		if working[name] {
			fmt.Fprintf(out, "To create, reset and delete through %s, the account also needs %s, which this does not test.\n",
				name.InSentence(), sourcesOf(google)[name].rolesToAct)
		}
	}
	return nil
}

func (c *Check) try(ctx context.Context, all sources, project string) (trials []*trial) {
	var reads sync.WaitGroup
	for _, name := range c.Scope().Sources {
		t := &trial{source: all[name], name: name, project: project, scope: c.Scope()}
		trials = append(trials, t)
		reads.Go(func() { t.findings = t.read(ctx) })
	}
	reads.Wait()
	return trials
}
