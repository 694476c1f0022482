package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"
	"time"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
)

// withEnded has n deleted requests, each with a script of its own, and one that is live.
func withEnded(t *testing.T, n int) *fixture {
	f := open(t)
	f.opts.Disposable = true
	f.reopen()
	must(t, f.SaveReading(t.Context(), Reading{Place: everywhere, Began: f.now}))
	for i := range n {
		item := seen(f.now, active, string(withScript(fmt.Sprint(i))))
		item.Name.ID = fmt.Sprint("ended-", i)
		must(t, f.SaveFound(t.Context(), item, f.Mark()))
		must(t, f.SaveAbsent(t.Context(), item.Name, f.Mark()))
	}
	f.list(f.Mark(), seen(f.now, active, string(withScript("live"))))
	f.now = f.now.Add(time.Hour)
	return f
}

func fileSize(t *testing.T, path string) int64 {
	info, err := os.Stat(path)
	must(t, err)
	return info.Size()
}

// atEachWrite runs at the start of every transaction, which is when the store reads its clock.
func (f *fixture) atEachWrite(do func()) {
	f.opts.Now = func() time.Time {
		do()
		return f.now
	}
}

func TestAStoppedPruneHasMarkedItsCutAndTheNextOneFinishes(t *testing.T) {
	const ended = 3 * pruneBatch
	f := withEnded(t, ended)
	_, err := f.truncateWAL(t.Context())
	must(t, err)
	full := fileSize(t, f.opts.Path)

	ctx, stop := context.WithCancel(t.Context())
	f.atEachWrite(func() {
		if f.countRows(`resources`) <= ended {
			stop()
		}
	})
	if err := f.Prune(ctx, f.now); !errors.Is(err, context.Canceled) || f.countRows(`resources`) != pruneBatch+1 {
		t.Fatalf("%d are left: %v", f.countRows(`resources`), err)
	}
	cut := fmt.Sprint(`gaps WHERE began = 0 AND ended = `, f.now.UnixNano())
	if f.countRows(cut) != 1 {
		t.Error("what is gone does not count as unwatched")
	}

	f.atEachWrite(func() {})
	f.reopen()
	must(t, f.Prune(t.Context(), f.now))
	for table, want := range map[string]int{
		cut: 1, "resources": 1, "lineages": 1, "events": 1, "documents": 1, "large_contents": 1, "ended_documents": 0, "pragma_freelist_count WHERE freelist_count": 0,
	} {
		if got := f.countRows(table); got != want {
			t.Errorf("%d of %s, want %d", got, table, want)
		}
	}
	f.expectDocument(withScript("live"))
	if size, wal := fileSize(t, f.opts.Path), fileSize(t, f.walPath); size >= full || wal != 0 {
		t.Errorf("from %d bytes to %d, with a log of %d", full, size, wal)
	}
}

func TestTheEventsOfALongLifeArePrunedInBatchesToo(t *testing.T) {
	f := withEnded(t, 1)
	_, err := f.writer.Exec(`
		WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?)
		INSERT INTO event_rows (resource, time, since_read, words, witnessed, quiet, ending)
		SELECT key, i, 0, 1, 1, 0, 0 FROM n, resources WHERE deleted_at != 0`, 3*pruneEvents)
	must(t, err)
	left := f.countRows(`events`)
	f.atEachWrite(func() {
		now := f.countRows(`events`)
		if left-now > pruneEvents {
			t.Errorf("one transaction deleted %d events", left-now)
		}
		left = now
	})
	must(t, f.Prune(t.Context(), f.now))
	if left != 1 {
		t.Errorf("%d events are left", left)
	}
}

func TestNeitherPruningNorFindingALineageScansATable(t *testing.T) {
	f := open(t)
	statements := []string{`SELECT max(key) FROM lineages WHERE ` + strings.ReplaceAll(hasName, "?", "?1"), selectLastWritten + ` AND ?1 IS NOT NULL`}
	for _, e := range expiries() {
		statements = append(statements, e.statement())
	}
	for _, statement := range statements {
		plan, err := queryAll(t.Context(), f.writer, func(rows *sql.Rows) (detail string, err error) {
			var id, parent, unused int
			err = rows.Scan(&id, &parent, &unused, &detail)
			return detail, err
		}, `EXPLAIN QUERY PLAN `+statement, 1)
		must(t, err)
		for _, step := range plan {
			scans := strings.HasPrefix(step, "SCAN") || strings.HasPrefix(step, "SEARCH") && !strings.Contains(step, "USING")
			if scans && !strings.Contains(step, "large_values_unused") {
				t.Errorf("%s\n%s", statement, step)
			}
		}
	}
}

func TestOnlyTheLatestDeliveryAndTheKeysOfAnnouncementsAreKept(t *testing.T) {
	f := open(t)
	f.SetPolicy(&access.Policy{Webhooks: []fleet.Webhook{{Name: "chat"}}})
	for _, id := range []string{"given up", "first", "second"} {
		f.now = f.now.Add(time.Second)
		must(t, f.Announce(t.Context(), "", &fleet.Announcement{Text: id}))
		must(t, f.Announce(t.Context(), "once", &fleet.Announcement{Text: id}))
		must(t, f.Gather(t.Context(), math.MaxInt64, []fleet.Message{{ID: id, Webhook: "chat", Body: []byte(id)}}))
		due, err := f.DueMessages(t.Context(), "chat", f.now)
		must(t, err)
		due[0].Attempts, due[0].Tried, due[0].Finished = 1, f.now, f.now
		if id == "given up" {
			due[0].Error = "refused"
		}
		must(t, f.SaveAttempt(t.Context(), due[0]))
	}
	outbox, err := f.Outbox(t.Context(), "chat", 10)
	must(t, err)
	if outbox.Last.ID != "second" || outbox.GivenUp.Total != 1 || f.countRows(`outbox`) != 2 {
		t.Errorf("%d messages: %+v", f.countRows(`outbox`), outbox)
	}
	if f.countRows(`announcements`) != 1 || f.countRows(`announcements WHERE once = 'once' AND content = ''`) != 1 {
		t.Errorf("%d announcements", f.countRows(`announcements`))
	}
}
