package store

import (
	"context"
	"errors"
	"maps"

	"tpuboard/internal/fleet"
)

func leasesInForce(ctx context.Context, q querier) (map[fleet.Name]*fleet.Rule, error) {
	rules, err := queryAll(ctx, q, scanRule, selectRules+`WHERE finished_at = 0 AND kind = ?`, fleet.LeaseRule)
	leases := make(map[fleet.Name]*fleet.Rule, len(rules))
	for _, rule := range rules {
		leases[rule.Lease.Target] = rule
	}
	return leases, err
}

func (t *tx) applyEditedLeases() {
	if len(t.edited.leases) == 0 {
		return
	}
	leases := maps.Clone(t.annotations.Leases)
	for _, name := range t.edited.unleased {
		delete(leases, name)
	}
	for _, rule := range t.edited.leases {
		if rule.InForce() {
			leases[rule.Lease.Target] = &rule
		} else {
			delete(leases, rule.Lease.Target)
		}
	}
	t.annotations.Leases = leases
}

// LeasesShown lists a name's latest leases, newest first, for a page.
func (s *Store) LeasesShown(ctx context.Context, name fleet.Name) ([]*fleet.Rule, error) {
	return KeepAbout(ctx, s, "leases", []string{name.String()}, func() ([]*fleet.Rule, error) {
		return queryAll(ctx, s.reader, scanRule, selectRules+`WHERE subject = ? AND kind = ? ORDER BY key DESC LIMIT 10`, name.String(), fleet.LeaseRule)
	})
}

// ErrSent means that it is too late to call an action off.
var ErrSent = errors.New("the action has been sent")

// CallOff fails an action that has sent nothing. It decides and writes in one transaction, so no call can be sent in between.
func (s *Store) CallOff(ctx context.Context, id string, why *fleet.Error) error {
	return s.write(ctx, func(t *tx) error {
		action, err := findOne(ctx, t, scanAction, selectActions+`WHERE id = ?`, id)
		switch {
		case err != nil, action.Status == fleet.StatusFailed:
			return err
		case action.At > 0, !action.SentAt.IsZero(), action.Status.Finished():
			return ErrSent
		}
		return t.changeUnfinished(ctx, id, `status = 'failed', error = ?, finished_at = ?`, asJSON(&why), at(t.now))
	})
}
