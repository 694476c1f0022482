package telemetry

import (
	"context"
	"log/slog"
	"time"

	"tpuboard/client/logging"
	"tpuboard/internal/fleet"
	"tpuboard/store"
)

const (
	auditEvery = time.Minute
	// auditSoonest is the least time between two reads when the fleet keeps changing.
	auditSoonest = 20 * time.Second
	// Google does not say how late an entry can arrive. Each read goes back by overlap, and by a day after a start and once an hour.
	overlap     = 15 * time.Minute
	rereadEvery = time.Hour
	day         = 24 * time.Hour
	// longestPoll is the most that one search covers.
	longestPoll = 2 * day
	// mostComputeNames bounds the calls of one read.
	mostComputeNames = 1000
)

// Audit reads Cloud Audit Logs for who created, deleted and reset each resource, and why Google ended it.
type Audit struct {
	store *store.Store
	log   *slog.Logger
	logs  *logging.Client
}

func NewAudit(db *store.Store, logs *logging.Client, log *slog.Logger) *Audit {
	return &Audit{store: db, log: log, logs: logs}
}

func (a *Audit) in(project string) *projectAudit {
	now := a.store.Now()
	return &projectAudit{store: a.store, logs: a.logs, project: project, calls: ledger{}, started: now, rereadDue: now.Add(auditEvery)}
}

// Run works until ctx ends.
func (a *Audit) Run(ctx context.Context, tick time.Duration) {
	a.store.EachProject(ctx, func(ctx context.Context, project string) {
		p := a.in(project)
		schedule{
			source: fleet.LogsSource, store: a.store, log: a.log, freshFor: overlap,
			read:   func(ctx context.Context, _ string) (time.Time, error) { return p.read(ctx) },
			sooner: func(context.Context, string) bool { return a.store.Turnover(project) != p.creditedAt },
		}.run(ctx, project, tick)
	})
}

// projectAudit belongs to one goroutine.
type projectAudit struct {
	store   *store.Store
	logs    *logging.Client
	project string
	calls   ledger

	started, polled, rereadDue time.Time
	// These are the store's Turnover when the log was last read, and when its calls were last tied to resources.
	polledAt, creditedAt int64
}

func (p *projectAudit) read(ctx context.Context) (next time.Time, err error) {
	p.creditedAt = p.store.Turnover(p.project)
	if !p.store.Now().Before(p.pollDue()) {
		err = p.poll(ctx)
	} else {
		err = p.credit(ctx)
	}
	if err != nil {
		return next, err
	}
	if p.polled.IsZero() { // it is waiting for the fleet
		return p.started.Add(auditEvery), nil
	}
	more, err := p.backfill(ctx)
	if soon := p.store.Now().Add(auditSoonest); more && soon.Before(p.pollDue()) {
		return soon, err
	}
	return p.pollDue(), err
}

func (p *projectAudit) pollDue() time.Time {
	if p.polledAt != p.creditedAt {
		return p.polled.Add(auditSoonest)
	}
	return p.polled.Add(auditEvery)
}

// poll reads from the cursor to now, a period at a time. The cursor moves only once a period's last page has been credited.
func (p *projectAudit) poll(ctx context.Context) error {
	now := p.store.Now()
	cursor, err := p.store.LogCursor(ctx, p.project)
	if err != nil {
		return err
	}
	from, back := cursor.ReadUntil, overlap
	if from.IsZero() {
		p.rereadDue = now.Add(rereadEvery)
	}
	if from.IsZero() || from.After(now) { // the clock may have been set back
		from = now
	}
	if now.Sub(from) > overlap && now.Sub(p.started) < auditEvery {
		return nil // the fleet is read first, to tell which of Compute Engine's names to ask for
	}
	if !now.Before(p.rereadDue) {
		back = day
	}
	for from = fleet.Later(from.Add(-back), now.Add(-auditRetention)); from.Before(now); from = from.Add(longestPoll) {
		period := fleet.Period{Start: from, End: from.Add(longestPoll)}.Within(fleet.Period{Start: from, End: now})
		if err := p.readPeriod(ctx, period, &cursor); err != nil {
			return err
		}
	}
	p.polled, p.polledAt = now, p.creditedAt
	if back == day {
		p.rereadDue = now.Add(rereadEvery)
	}
	return nil
}

func (p *projectAudit) readPeriod(ctx context.Context, period fleet.Period, cursor *store.LogCursor) error {
	inCompute, err := p.store.ChangedInCompute(ctx, p.project, period.Start, mostComputeNames)
	if err != nil {
		return err
	}
	for _, filter := range newsFilters(p.store.Scope(), p.project, period, inCompute) {
		if err := p.fetch(ctx, p.calls, filter); err != nil {
			return err
		}
	}
	if cursor.Began.IsZero() { // credits depend on it
		*cursor = store.LogCursor{Began: period.End, ReadUntil: period.End}
		if err := p.store.SaveLogCursor(ctx, p.project, *cursor); err != nil {
			return err
		}
	}
	if err := p.credit(ctx); err != nil {
		return err
	}
	cursor.ReadUntil = period.End
	return p.store.SaveLogCursor(ctx, p.project, *cursor)
}

// fetch adds nothing unless every page has been read, as a later one may say that a call failed.
func (p *projectAudit) fetch(ctx context.Context, into ledger, filter string) error {
	var all []logging.Entry
	err := p.logs.Each(ctx, logging.Query{Project: p.project, Filter: filter, NewestFirst: true}, func(entries []logging.Entry) bool {
		all = append(all, entries...)
		return true
	})
	if err != nil {
		return err
	}
	for _, entry := range all {
		into.add(p.project, entry, p.store.Now())
	}
	return nil
}

func (p *projectAudit) credit(ctx context.Context) error {
	credits, err := p.calls.credits(ctx, p.store)
	if err != nil {
		return err
	}
	if err := p.store.SaveCredits(ctx, p.project, credits); err != nil {
		return err
	}
	p.calls.forgetOld(p.store.Now())
	return nil
}

// CheckAudit makes one call, to see whether a project's audit log can be read.
func CheckAudit(ctx context.Context, logs *logging.Client, project string, now time.Time) error {
	filter := auditFilter(project, fleet.Period{Start: now.Add(-overlap), End: now}, anyMethod(tpuMethods))
	_, err := logs.Page(ctx, logging.Query{Project: project, Filter: filter, NewestFirst: true, PageSize: 1, Urgent: true}, "")
	return err
}
