package autopilot

import (
	"context"
	"errors"

	"github.com/google/uuid"

	"tpuboard/internal/fleet"
	"tpuboard/store"
)

// KeepCreated sets a keep-alive, on the default terms, on whatever the create with this idempotency key makes. It does so only once.
func (p *Pilot) KeepCreated(ctx context.Context, actor, idempotencyKey string) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	create, err := p.store.ActionByIdempotencyKey(ctx, actor, idempotencyKey)
	if err != nil {
		return err
	}
	id, now := uuid.NewSHA1(uuid.Nil, []byte("keep-alive\n"+create.ID)).String(), p.store.Now()
	if _, err := p.store.Rule(ctx, id); !errors.Is(err, store.ErrNotFound) {
		return err
	}
	change := newKeepAlive(actor, fleet.KeepAlive{
		Target: create.Target, Create: create.ID, Until: now.Add(DefaultLife), PerHour: DefaultPerHour, PerDay: DefaultPerDay, DropDeadline: true,
	}, now)
	change.Rule.ID = id
	return p.store.SaveRules(ctx, change)
}

// followCreate points a keep-alive that was set with a create at what that has made.
func (t *turn) followCreate(ctx context.Context) (err error) {
	terms := &t.Rule.KeepAlive
	if t.requeue, err = t.store.Action(ctx, terms.Create); store.IgnoreNotFound(err) != nil {
		return err
	}
	if t.requeue == nil || t.requeue.Made == 0 {
		return t.awaitCreate()
	}
	made, err := t.store.MadeBy(ctx, t.requeue)
	if err != nil {
		return err
	}
	t.requeue, terms.Create, terms.Watching = nil, "", made.CreateTime
	return t.keepAlive(ctx)
}
