package telemetry

import (
	"context"
	"errors"
	"slices"
	"time"

	"tpuboard/internal/fleet"
)

const (
	// auditRetention is how long Google keeps these logs.
	auditRetention = 400 * 24 * time.Hour
	// searchBatch is more resources than one filter can name.
	searchBatch = 150
	// leftToOthers is the part of each minute's budget that the back-fill does not touch.
	leftToOthers = 4
)

// backfill looks for the creators that reading the news has not found, newest first. The store knows which have been
// looked for, so it goes on after a restart. It reports whether any are left.
func (p *projectAudit) backfill(ctx context.Context) (more bool, err error) {
	for {
		unknown, err := p.store.WithoutCreator(ctx, p.project, p.store.Now().Add(-overlap), searchBatch)
		if err != nil || len(unknown) == 0 {
			return false, err
		}
		if p.logs.Spare(p.project) <= leftToOthers {
			return true, nil
		}
		if err := p.searchCreators(ctx, unknown); err != nil {
			return true, err
		}
	}
}

// searchCreators deals with as many of the resources as one filter can cover, and always with the first.
func (p *projectAudit) searchCreators(ctx context.Context, unknown []*fleet.Resource) error {
	var search creationSearch
	var credits []fleet.Credit
	var covered, firsts []*fleet.Resource
	for _, r := range unknown {
		first, here, err := p.store.FirstMade(ctx, r)
		switch {
		case err != nil:
			return err
		case here != nil || first.Creator != nil:
			if here == nil {
				here = first.Creator
			}
			credits = append(credits, fleet.Credit{Resource: r, Verb: fleet.LoggedCreate, Time: r.CreateTime, By: *here, Inherited: true})
		case p.store.Now().Sub(first.CreateTime) > auditRetention:
		case search.add(first):
			firsts = append(firsts, first)
		default:
			continue
		}
		covered = append(covered, r)
	}
	found := ledger{}
	if len(firsts) > 0 {
		if err := p.fetch(ctx, found, search.filter(p.project)); err != nil {
			return err
		}
	}
	logged, err := found.credits(ctx, p.store)
	// The minutes around a creation do not tell the whole story of a namesake.
	logged = slices.DeleteFunc(logged, func(c fleet.Credit) bool {
		return c.Verb != fleet.LoggedCreate || !slices.ContainsFunc(firsts, func(r *fleet.Resource) bool { return r.Key == c.Resource.Key })
	})
	if err := errors.Join(err, p.store.SaveCredits(ctx, p.project, append(credits, logged...))); err != nil {
		return err
	}
	return p.store.GiveUpOnCreators(ctx, covered)
}
