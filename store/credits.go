package store

import (
	"context"
	"errors"
	"slices"
	"time"

	"tpuboard/internal/fleet"
)

// creditBatch is how many credits one transaction stores.
const creditBatch = 100

// SaveCredits stores what the audit log says of a project's resources. What is stored already, or was tpuboard's own call, changes nothing.
func (s *Store) SaveCredits(ctx context.Context, project string, credits []fleet.Credit) error {
	for batch := range slices.Chunk(credits, creditBatch) {
		var c crediting
		err := s.write(ctx, func(t *tx) error {
			cursor, err := logCursor(ctx, t, project)
			c = crediting{tx: t, began: cursor.Began}
			for i := 0; i < len(batch) && err == nil; i++ {
				err = c.save(ctx, batch[i])
			}
			return err
		})
		if err == nil && len(c.reowned) > 0 {
			err = s.writeSums(ctx, func(sums *sums, ctx context.Context) error { return sums.reviewOwnersOf(ctx, c.reowned) })
		}
		if err != nil {
			return err
		}
	}
	return nil
}

type crediting struct {
	*tx
	// began is when the log was first read. Nothing from before it is announced.
	began time.Time
	// reowned are the deleted resources that have got another owner, and may be in the sums of reports.
	reowned []*fleet.Resource
}

func (c *crediting) save(ctx context.Context, credit fleet.Credit) error {
	r, err := c.resourceByKey(ctx, credit.Resource.Key)
	if err != nil {
		return IgnoreNotFound(err)
	}
	if credit.Verb == fleet.LoggedEnd {
		return c.saveReason(ctx, r, credit)
	}
	if ours, err := c.wasOurs(ctx, r, credit); err != nil || ours {
		return err
	}
	switch credit.Verb {
	case fleet.LoggedCreate:
		return c.saveCreator(ctx, r, new(credit.By)) // a pointer into the credit would keep its whole resource in memory
	case fleet.LoggedDelete:
		return c.saveDeleter(ctx, r, credit)
	}
	return c.saveReset(ctx, r, credit)
}

func (t *tx) resourceByKey(ctx context.Context, key int64) (*fleet.Resource, error) {
	return findOne(ctx, t, scanResource, selectRows+`WHERE r.key = +?`, key)
}

// wasOurs reports an entry that one of tpuboard's actions may have caused. It names the account that tpuboard runs as, which may be a person's.
func (c *crediting) wasOurs(ctx context.Context, r *fleet.Resource, credit fleet.Credit) (bool, error) {
	const during = `SELECT true FROM actions WHERE target IN (+?1, +?2) AND sent_at != 0 AND accepted_at <= +?3 AND (finished_at = 0 OR finished_at >= +?4) AND `
	args := []any{r.Name.String(), r.Root().String(), at(credit.Time.Add(fleet.LogSkew)), at(credit.Time.Add(-fleet.LogSkew)), r.Key}
	switch {
	case credit.Inherited:
		return false, nil
	case credit.Verb == fleet.LoggedCreate:
		return queryValue(ctx, c, scanValue[bool], `SELECT true FROM specs WHERE resource = +?5 AND origin = 'sent'
			UNION ALL `+during+`verb IN ('create', 'requeue') AND status != 'failed' AND made = 0 AND create_time != +?6`, append(args, at(r.CreateTime))...)
	case credit.Verb == fleet.LoggedDelete:
		return queryValue(ctx, c, scanValue[bool], during+`(verb IN ('delete', 'requeue') AND made != +?5 AND (status != 'failed' OR step = 'create')
			OR verb = 'create' AND status = 'failed' AND made != 0)`, args...)
	}
	return queryValue(ctx, c, scanValue[bool], during+`verb = 'reset' AND status != 'failed'`, args[:4]...)
}

// shows lets pages know that an event from about this time reads differently now.
func (c *crediting) shows(r *fleet.Resource, moment time.Time) {
	c.visible = true
	c.touched.credited = append(c.touched.credited, fleet.Event{Name: r.Name, Time: moment}, fleet.Event{Name: r.Root(), Time: moment})
}

// saveCreator also credits what tpuboard's requeues have made of the resource since.
func (c *crediting) saveCreator(ctx context.Context, r *fleet.Resource, by *fleet.Caller) error {
	for r.Creator == nil && r.Standalone() {
		ownerWas := c.store.Policy().OwnerOf(r)
		if err := c.setCreator(ctx, r, by); err != nil {
			return err
		}
		r.Creator = by
		c.shows(r, r.CreateTime)
		if err := c.reviewOwner(ctx, r, ownerWas); err != nil {
			return err
		}
		next, err := queryValue(ctx, c, scanValue[int64], `SELECT made FROM actions WHERE target = +? AND create_time = +? AND verb = 'requeue' AND made > +?`,
			r.Name.String(), at(r.CreateTime), r.Key)
		if err != nil || next == 0 {
			return err
		}
		if r, err = c.resourceByKey(ctx, next); err != nil {
			return IgnoreNotFound(err)
		}
	}
	return nil
}

func (c *crediting) saveDeleter(ctx context.Context, r *fleet.Resource, credit fleet.Credit) error {
	if r.Deleter != nil || !r.Deleted() {
		return nil
	}
	c.shows(r, r.DeletedAt)
	if err := c.setDeleter(ctx, r, &credit.By); err != nil {
		return err
	}
	if r.InCompute() {
		// Its deletion was announced when it was found. If that has not been sent yet, it can still say who did it.
		return c.exec(ctx, `UPDATE announcements SET content = json_set(content, '$.text', ?) WHERE NOT gathered AND +time >= ? AND content ->> '$.name' = ? AND content ->> '$.text' = ?`,
			fleet.OutsideText(fleet.TopicDeleted, &credit.By), at(r.DeletedAt), r.Name.String(), fleet.OutsideText(fleet.TopicDeleted, nil))
	}
	// Clearing away what Google has ended takes nothing from anybody.
	ended, err := queryValue(ctx, c, scanValue[bool], `
		SELECT cause NOT IN ('', 'person') FROM events WHERE resource = +? AND kind IN ('appeared', 'state') AND stage != 'deleting' ORDER BY key DESC`, r.Key)
	if err != nil || ended {
		return err
	}
	return c.announceOutside(ctx, fleet.TopicDeleted, r, credit)
}

func (c *crediting) saveReset(ctx context.Context, r *fleet.Resource, credit fleet.Credit) error {
	known, err := queryValue(ctx, c, scanValue[bool], `SELECT true FROM events WHERE resource = +? AND +time = +? AND kind = ?`, r.Key, at(credit.Time), fleet.ResetOutside)
	if err != nil || known {
		return err
	}
	c.shows(r, credit.Time)
	event := fleet.ResetEvent(credit.Time, credit.By)
	_, errCaller := c.callerKey(ctx, &credit.By) // so that a search of the activity knows the name
	return errors.Join(errCaller, c.insertEvent(ctx, r.Key, event, false),
		c.exec(ctx, `UPDATE deleted_index SET first_news = min(coalesce(first_news, ?3 - deleted_at), ?3 - deleted_at), last_news = max(coalesce(last_news, ?3 - deleted_at), ?3 - deleted_at)
			WHERE place = (SELECT key FROM places WHERE prefix = +?1) AND id = +?2 AND resource = +?4`, prefixOf(r.Name), r.Name.ID, at(credit.Time), r.Key),
		c.announceOutside(ctx, fleet.TopicReset, r, credit))
}

func (c *crediting) announceOutside(ctx context.Context, topic fleet.Topic, r *fleet.Resource, credit fleet.Credit) error {
	if credit.Time.Before(c.began) {
		return nil
	}
	// An account without a role that tends what it made itself is the owner's launcher.
	launcher := r.Creator.Outside() && credit.By.Name != "" && credit.By.Name == r.Creator.Name && !c.store.Policy().CreatorOwns(r.Creator, r.Name.Project)
	if launcher {
		return nil
	}
	return c.announce(ctx, "", fleet.AnnounceOutside(topic, c.store.entryOf(r), &credit.By))
}

// endSlack is how far Google's entry may lie from the change of state that it explains, as a slice's machines stop one by one.
const endSlack = 10 * time.Minute

// saveReason adds Google's reason to the event in which a machine stopped running, and to that of its parent.
func (c *crediting) saveReason(ctx context.Context, machine *fleet.Resource, credit fleet.Credit) error {
	for _, name := range slices.Compact([]fleet.Name{machine.Name, machine.Root()}) {
		event, err := findOne(ctx, c, scanKeyedEvent, `SELECT `+eventColumns+`, e.key FROM events e
			WHERE e.resource = (SELECT key FROM resource_rows WHERE `+hasName+` AND create_time <= +?3 ORDER BY create_time DESC LIMIT 1)
			AND e.kind = 'state' AND e.from_stage IN `+runningStages+` AND e.cause NOT IN ('', 'person') AND e.last_read <= +?4 AND +e.time >= +?5
			ORDER BY max(e.last_read - ?6, ?6 - e.time, 0)`,
			prefixOf(name), name.ID, at(machine.CreateTime), at(credit.Time.Add(endSlack)), at(credit.Time.Add(-endSlack)), at(credit.Time))
		if err := IgnoreNotFound(err); err != nil {
			return err
		}
		if known := event.Reason(); event.Key == 0 || known == credit.Reason || known != "" && known != fleet.UnknownReason {
			continue
		}
		event.Report.Text = credit.Reason
		words, err := c.wordsKey(ctx, event)
		if err != nil {
			return err
		}
		c.shows(machine, event.Time)
		if err := c.exec(ctx, `UPDATE event_rows SET words = ? WHERE key = ?`, words, event.Key); err != nil {
			return err
		}
	}
	return nil
}
