package telemetry

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"tpuboard/client/monitoring"
	"tpuboard/internal/fleet"
	"tpuboard/store"
)

const (
	// A period is read once its last sample should have arrived: a minute after the delay that Google gives, within these bounds.
	shortestDelay = 4 * time.Minute
	longestDelay  = 10 * time.Minute
	// descriptorsLast is how long the names of metrics are trusted.
	descriptorsLast = 6 * time.Hour
	// projectsAtOnce bounds the memory and the processor time of back-fills.
	projectsAtOnce = 2
	// ticksPerLook is how often the fleet is searched for new runs and ties.
	ticksPerLook = 3
	// tieTime is how long a new worker gets to be tied and to report, before it is worth the price of reading by name.
	tieTime = 3
)

// UseReader reads how much hardware is used, stores that, and shows it in snapshots.
type UseReader struct {
	Store   *store.Store
	Log     *slog.Logger
	Metrics Metrics
	// IdleAfter is fleet.DefaultIdleAfter if it is zero.
	IdleAfter time.Duration

	setUp    sync.Once
	turns    chan struct{}
	projects sync.Map // a *projectUse for each project that is being read
}

// Run reads each project every five minutes, until ctx ends. It does nothing unless the settings name metrics.
func (r *UseReader) Run(ctx context.Context, tick time.Duration) {
	if !r.Store.Scope().Reads(fleet.MetricsSource) {
		return
	}
	r.Store.EachProject(ctx, func(ctx context.Context, project string) {
		r.schedule().run(ctx, project, tick)
		r.projects.Delete(project)
	})
}

func (r *UseReader) schedule() schedule {
	return schedule{
		source: fleet.MetricsSource, store: r.Store, log: r.Log, freshFor: 3 * fleet.UsePeriod, read: r.Read,
		sooner: func(ctx context.Context, project string) bool { return r.in(project).hasNews(ctx) },
	}
}

// Read brings a project up to date, and returns when the next period can be read. It asks Google only for what it lacks.
// Calls for one project must not overlap.
func (r *UseReader) Read(ctx context.Context, project string) (next time.Time, err error) {
	p := r.in(project)
	select {
	case r.turns <- struct{}{}:
		defer func() { <-r.turns }()
		return p.read(ctx)
	case <-ctx.Done():
		return next, context.Cause(ctx)
	}
}

func (r *UseReader) in(project string) *projectUse {
	r.setUp.Do(func() {
		r.IdleAfter = cmp.Or(r.IdleAfter, fleet.DefaultIdleAfter)
		r.turns = make(chan struct{}, projectsAtOnce)
	})
	p, _ := r.projects.LoadOrStore(project, &projectUse{UseReader: r, project: project})
	return p.(*projectUse)
}

// projectUse is the state of one project's reading.
type projectUse struct {
	*UseReader
	project string
	kinds   [hardwareKinds]kindUse
	tracked map[int64]*trackedUse // what runs, by key
	// hostsVersion is that of the last read, and saved the end of the last period for which anything was.
	hostsVersion int64
	saved        fleet.Slot
	ticks        int
}

func (p *projectUse) running(ctx context.Context) (entries []*fleet.Entry, err error) {
	snapshot, err := p.Store.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	for _, place := range snapshot.Places() {
		if place.Project != p.project {
			continue
		}
		for _, e := range place.Roots {
			if e.Standalone() && e.Phase() == fleet.Running && !e.HoldsNothing() {
				entries = append(entries, e)
			}
		}
	}
	return entries, nil
}

// hasNews reports a run, a tie or the end of a zone's outage that the last read did not know of.
func (p *projectUse) hasNews(ctx context.Context) bool {
	if p.ticks++; p.ticks%ticksPerLook != 0 {
		return false
	}
	entries, _ := p.running(ctx) // the next read reports a failure
	feeds, now := p.Store.Feeds(), p.Store.Now()
	return p.Store.HostsVersion(p.project) != p.hostsVersion || slices.ContainsFunc(entries, func(e *fleet.Entry) bool {
		t := p.tracked[e.Key]
		return t == nil || t.run != e.RunID() || t.savedStale && !feeds.Stale(e.Name, now)
	})
}

func (p *projectUse) read(ctx context.Context) (next time.Time, err error) {
	p.hostsVersion = p.Store.HostsVersion(p.project)
	if err := p.track(ctx); err != nil {
		return next, err
	}
	now := p.Store.Now()
	var byKind [hardwareKinds][]*trackedUse
	for _, t := range p.tracked {
		byKind[hardwareOf(t.entry)] = append(byKind[hardwareOf(t.entry)], t)
	}
	for kind := range hardwareKinds {
		if len(byKind[kind]) == 0 {
			p.kinds[kind].forgetSeries()
		} else if !fleet.AsError(err).ShutsOut() {
			err = cmp.Or(err, p.readKind(ctx, kind, byKind[kind], now))
		}
	}
	if feed, _ := p.Store.Feeds().TelemetryOf(fleet.MetricsSource, p.project); len(p.tracked) == 0 && (feed.LastSuccess.IsZero() || feed.Error != nil) {
		_, err = discover(ctx, p.Metrics, p.project, tpuNodes) // a feed is good only on Google's word
	}
	return (p.end(now) + 1).Start().Add(p.delay()), cmp.Or(err, p.publish(ctx, now))
}

func (p *projectUse) delay() time.Duration {
	delay := shortestDelay
	for _, k := range p.kinds {
		delay = max(delay, k.metrics.tensorCore.delay+time.Minute, k.metrics.dutyCycle.delay+time.Minute)
	}
	return min(delay, longestDelay)
}

// end is the period up to which points have arrived.
func (p *projectUse) end(now time.Time) fleet.Slot { return fleet.SlotAt(now.Add(-p.delay())) }

func (k *kindUse) forgetSeries() { *k = kindUse{metrics: k.metrics, discovered: k.discovered} }

func (p *projectUse) readKind(ctx context.Context, kind hardware, tracked []*trackedUse, now time.Time) (err error) {
	k := &p.kinds[kind]
	defer func() {
		if failure, ok := errors.AsType[*fleet.Error](err); ok && failure.Subkind == monitoring.UnknownMetric {
			k.discovered = time.Time{}
		}
	}()
	if now.Sub(k.discovered) >= descriptorsLast {
		found, err := discover(ctx, p.Metrics, p.project, kind)
		if err != nil {
			return err
		}
		if found.tensorCore.name != k.metrics.tensorCore.name || found.dutyCycle.name != k.metrics.dutyCycle.name {
			k.forgetSeries()
		}
		k.metrics, k.discovered = found, now
	}
	end := max(p.end(now), k.end)
	if err := k.tensorCore.read(ctx, p.Metrics, p.project, k.metrics.tensorCore, end); err != nil {
		return err
	}
	needsDutyCycle, needsNames := k.needs(kind, tracked, end)
	if !needsDutyCycle {
		k.dutyCycle.drop(end)
	} else if err := k.dutyCycle.read(ctx, p.Metrics, p.project, k.metrics.dutyCycle, end); err != nil {
		return err
	}
	k.end = end
	if !needsNames {
		k.idleDuration.drop(end)
		return nil
	}
	return k.idleDuration.read(ctx, p.Metrics, p.project, k.metrics.idleDuration, end)
}

// needs spares the series that could change no entry's use.
func (k *kindUse) needs(kind hardware, tracked []*trackedUse, end fleet.Slot) (dutyCycle, idleDuration bool) {
	if kind != tpuNodes {
		return true, false
	}
	for _, t := range tracked {
		for _, w := range t.workers {
			tied := k.tensorCore.lines[w.key] != nil
			dutyCycle = dutyCycle || tied || w.key.id != "" && len(k.tensorCore.lines) == 0
			awaited := w.pending && end-t.seen < tieTime
			idleDuration = idleDuration || !tied && !awaited && w.machine.State.Stage == fleet.Up && end-w.from >= tieTime
		}
	}
	return dutyCycle, idleDuration && k.tensorCore.end == end
}
