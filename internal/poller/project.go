package poller

import (
	"context"

	"tpuboard/internal/fleet"
	"tpuboard/store"
)

func (p *Poller) allZones(project string) fleet.Place {
	return fleet.Place{Source: p.source, Project: project, Zone: fleet.AllZones}
}

func (p *Poller) watchProject(ctx context.Context, project string) {
	byZone := !p.source.ListsWholeProjects()
	if zones := p.store.Scope().Zones; byZone && len(zones) > 0 {
		p.watchZones(ctx, project, zones, func() { <-ctx.Done() })
		return
	}
	for schedule := p.scheduleOf(p.allZones(project)); ; {
		reading := p.read(ctx, p.allZones(project))
		// A refusal may only mean that Google has no wildcard, so it is held back until the zones have been tried.
		refused := byZone && isRefusal(reading.Error)
		if !refused {
			p.saveReading(ctx, reading, schedule.failures)
		}
		if byZone && worthTryingZones(reading.Error, schedule.failures) {
			recovered, ok := p.fallBack(ctx, project, reading.Error)
			if ok {
				reading = recovered
			}
			if ok || refused {
				p.saveReading(ctx, reading, schedule.failures)
			}
		}
		if p.restIfOff(ctx, schedule, reading) && ctx.Err() == nil {
			continue
		}
		if !schedule.waitForNext(ctx, reading.Error) {
			return
		}
	}
}

// saveReading stores how a read ended. It logs only the first failure and the recovery.
func (p *Poller) saveReading(ctx context.Context, reading store.Reading, earlierFailures int) {
	if ctx.Err() != nil {
		return
	}
	switch {
	case p.refused(reading), reading.Error != nil && p.store.Feeds().Resting(p.source, reading.Project): // left to restIfOff
	case reading.Error != nil && earlierFailures == 0:
		p.warn(reading)
	case reading.Error == nil && earlierFailures > 0:
		p.log.Info("reading again", "source", p.source, "project", reading.Project, "zone", reading.Zone)
	}
	if err := p.store.SaveReading(ctx, reading); err != nil && ctx.Err() == nil {
		p.log.Error("cannot write to the database", "error", err)
	}
}
