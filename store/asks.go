package store

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
)

const selectAsks = `SELECT ask FROM asks `

func scanAsk(rows *sql.Rows) (*fleet.Ask, error) {
	a := &fleet.Ask{}
	return a, rows.Scan(asJSON(a))
}

func findAsk(ctx context.Context, q querier, id string) (*fleet.Ask, error) {
	return findOne(ctx, q, scanAsk, selectAsks+`WHERE id = ?`, id)
}

// Ask returns ErrNotFound for an id that is not stored.
func (s *Store) Ask(ctx context.Context, id string) (*fleet.Ask, error) {
	return findAsk(ctx, s.reader, id)
}

// AsksShown lists the latest asks in a resource's lineage, newest first. It is for a page.
func (s *Store) AsksShown(ctx context.Context, r *fleet.Resource, limit int) ([]*fleet.Ask, error) {
	return KeepAbout(ctx, s, fmt.Sprint("asks ", r.Lineage.Key, limit), []string{r.Root().String()}, func() ([]*fleet.Ask, error) {
		return queryAll(ctx, s.reader, scanAsk, selectAsks+`WHERE resource IN (SELECT key FROM resource_rows WHERE lineage = ?) ORDER BY key DESC LIMIT ?`, r.Lineage.Key, limit)
	})
}

// AskFor opens an ask for an incarnation, or adds the asker to the open one. added is false if they had asked already.
// The limits are checked in the transaction, so that asks made at the same moment cannot pass them.
func (s *Store) AskFor(ctx context.Context, seen *fleet.Resource, asker fleet.Asker) (ask *fleet.Ask, added bool, err error) {
	err = s.write(ctx, func(t *tx) error {
		all := s.mirror.annotations.Asks
		ask = all.Latest(seen)
		if ask != nil && repeatsAsk(ask, asker) {
			return nil
		}
		entry := t.entry(seen.Name)
		if !entry.Deleted() && entry.Key != seen.Key {
			return fleet.Replaced(seen.Name)
		}
		entry.OwnedBy, entry.Action = s.Policy().OwnerOf(entry.Resource), s.mirror.annotations.Unfinished[seen.Name]
		if refusal := all.Refusal(entry, asker.Name, t.now); refusal != nil {
			return refusal
		}
		asker.Time, added = t.now, true
		if ask.IsOpen() {
			ask = ask.Clone()
			ask.Askers = append(ask.Askers, asker)
			return t.stepAsk(ctx, ask, fleet.AskStep{Status: fleet.AskOpen, By: asker.Name, What: "Joined the ask", Said: asker.Message})
		}
		ask = &fleet.Ask{ID: uuid.NewString(), Target: entry.Name, Resource: entry.Key, Shape: entry.Shape, Askers: []fleet.Asker{asker}, Owner: s.WhoIsAsked(entry)}
		if err := t.announceAsk(ctx, ask, entry); err != nil {
			return err
		}
		return t.stepAsk(ctx, ask, fleet.AskStep{Status: fleet.AskOpen, By: asker.Name, What: "Asked for it back", Said: asker.Message})
	})
	return ask, added, err
}

func repeatsAsk(latest *fleet.Ask, asker fleet.Asker) bool {
	if latest.Closed.IsZero() && latest.IndexOf(asker.Name) >= 0 {
		return true
	}
	return asker.Key != "" && slices.ContainsFunc(latest.Askers, func(a fleet.Asker) bool { return a.Name == asker.Name && a.Key == asker.Key })
}

// WhoIsAsked is the owner, or empty for the admins where there is no owner who could answer.
func (s *Store) WhoIsAsked(e *fleet.Entry) string {
	if e.OwnedBy == "" || s.Person(e.OwnedBy).CheckAccess(e) != nil {
		return ""
	}
	return e.OwnedBy
}

// announceAsk sets ask.Notified if it tells anyone.
func (t *tx) announceAsk(ctx context.Context, ask *fleet.Ask, entry *fleet.Entry) error {
	policy, left := t.store.Policy(), t.store.mirror.annotations.Asks.NoticesLeft(ask.Owner, t.now)
	a := fleet.Announce(fleet.TopicAskedBack, entry, "is asked back by "+ask.Askers[0].Name+": “"+ask.Askers[0].Message+"”")
	if ask.Owner == "" {
		a.Text += " Nobody owns it here, so the admins are asked."
		a.Tell(policy.Named(access.Admin, entry.Name.Project)...)
	}
	if left == 1 {
		a.Text += " For a while, further asks are only on the fleet page."
	}
	ask.Notified = left > 0 && slices.ContainsFunc(policy.Webhooks, func(hook fleet.Webhook) bool { return hook.Wants(*a) })
	if !ask.Notified {
		return nil
	}
	return t.announce(ctx, "", a)
}

// KeepAsked answers an ask with a reason to keep the hardware. The same answer again changes nothing.
func (s *Store) KeepAsked(ctx context.Context, id, by, reason string) error {
	return s.changeAsk(ctx, id, func(t *tx, ask *fleet.Ask) error {
		answer := fleet.Answer{By: by, Reason: reason}
		if ask.Status == fleet.AskKept && ask.Answer == answer {
			return nil
		}
		if refusal := ask.NotOpen(); refusal != nil {
			return refusal
		}
		ask.Answer = answer
		return t.stepAsk(ctx, ask, fleet.AskStep{Status: fleet.AskKept, By: by, What: "Answered the ask: keeping it", Said: reason})
	})
}

// WithdrawAsk takes a person out of an ask, which closes with its last asker. A second time changes nothing.
func (s *Store) WithdrawAsk(ctx context.Context, id, person string) error {
	return s.changeAsk(ctx, id, func(t *tx, ask *fleet.Ask) error {
		i := ask.IndexOf(person)
		switch {
		case !slices.ContainsFunc(ask.Askers, func(a fleet.Asker) bool { return a.Name == person }):
			return fleet.Errorf(fleet.Permission, "Only someone who has asked can withdraw.")
		case i < 0:
			return nil
		case !ask.IsOpen():
			return ask.NotOpen()
		}
		ask.Askers[i].Withdrawn = t.now
		step := fleet.AskStep{Status: fleet.AskOpen, By: person, What: "Withdrew their ask"}
		if len(ask.Standing()) == 0 {
			step.Status = fleet.AskWithdrawn
		}
		return t.stepAsk(ctx, ask, step)
	})
}

// DismissAnswers takes closed asks off a person's fleet page. It skips any other id.
func (s *Store) DismissAnswers(ctx context.Context, ids []string, person string) error {
	return s.write(ctx, func(t *tx) error {
		for _, ask := range s.mirror.annotations.Asks {
			if ask.Closed.IsZero() || !ask.Follows(person) || !slices.Contains(ids, ask.ID) {
				continue
			}
			ask = ask.Clone()
			ask.Askers[ask.IndexOf(person)].Dismissed = true
			if err := t.saveAsk(ctx, ask); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *Store) changeAsk(ctx context.Context, id string, change func(*tx, *fleet.Ask) error) error {
	return s.write(ctx, func(t *tx) error {
		ask, err := findAsk(ctx, t, id)
		if err != nil {
			return err
		}
		return change(t, ask)
	})
}

// stepAsk stores an ask with one more step, which the audit trail gets too.
func (t *tx) stepAsk(ctx context.Context, ask *fleet.Ask, step fleet.AskStep) error {
	if err := t.saveAskStep(ctx, ask, step); err != nil {
		return err
	}
	return t.addAuditEntry(ctx, fleet.AuditEntry{Actor: cmp.Or(step.By, "tpuboard"), Subject: ask.Target.String(), What: step.What, Reason: step.Said})
}

func (t *tx) saveAskStep(ctx context.Context, ask *fleet.Ask, step fleet.AskStep) error {
	step.Time = t.now
	ask.Status, ask.Steps, ask.Closed = step.Status, append(ask.Steps, step), t.now
	if step.Status == fleet.AskOpen || step.Status == fleet.AskReleasing {
		ask.Closed = time.Time{}
	}
	for i := range ask.Askers {
		ask.Askers[i].Dismissed = false // what they dismissed is no longer the answer
	}
	return t.saveAsk(ctx, ask)
}

func (t *tx) saveAsk(ctx context.Context, ask *fleet.Ask) error {
	t.visible, t.edited.asks = true, append(t.edited.asks, ask)
	return t.exec(ctx, `INSERT INTO asks (id, resource, ask, closed_at) VALUES (?, ?, ?, ?)
		ON CONFLICT (id) DO UPDATE SET ask = excluded.ask, closed_at = excluded.closed_at`, ask.ID, ask.Resource, asJSON(ask), at(ask.Closed))
}
