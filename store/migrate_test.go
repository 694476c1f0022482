package store

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"tpuboard/internal/fleet"
)

// releasedWithScripts is the released database with more than a batch of ended requests added, and a script in every document and spec.
// It returns each resource's document, by key.
func releasedWithScripts(t *testing.T) (path string, documents map[int64][]byte) {
	released, err := os.ReadFile("../e2e/testdata/format2.db")
	must(t, err)
	path = filepath.Join(t.TempDir(), "format2.db")
	must(t, os.WriteFile(path, released, 0o600))
	db, err := connect(path, "_synchronous=OFF")
	must(t, err)
	defer db.Close()
	script := string(withScript("old"))
	_, err = db.Exec(`
		WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?)
		INSERT INTO resources (name, create_time, lineage, facts, digest, state_since, witnessed, written, deleted_at)
		SELECT name, i, lineage, facts, digest, i, 1, 0, i FROM n, resources WHERE key = 1;
		INSERT OR IGNORE INTO documents SELECT key, CAST(json_object('name', name, 'key', key) AS BLOB) FROM resources;
		UPDATE documents SET json = CAST(json_set(CAST(json AS TEXT), '$.more', json(?)) AS BLOB);
		UPDATE actions SET spec = ? WHERE spec != '';
		UPDATE rules SET rule = json_set(rule, '$.race.spec', json(?)) WHERE kind = 'race'`, conversionRows, script, script, script)
	must(t, err)
	documents = map[int64][]byte{}
	_, err = queryAll(t.Context(), db, func(rows *sql.Rows) (key int64, err error) {
		var document []byte
		err = rows.Scan(&key, &document)
		documents[key] = document
		return key, err
	}, `SELECT resource, json FROM documents`)
	must(t, err)
	return path, documents
}

func TestAnUpgradeThatIsStoppedResumesLosesNothingAndShrinksTheFile(t *testing.T) {
	path, documents := releasedWithScripts(t)
	before := fileSize(t, path)
	var log bytes.Buffer
	ctx, stop := context.WithCancel(t.Context())
	opts := Options{Path: path, Scope: fleet.Scope{Projects: []string{"lab"}}, Disposable: true, Log: slog.New(slog.NewTextHandler(&log, nil))}
	opts.Now = func() time.Time { // a transaction reads the clock as it begins, so this stops after one batch
		if strings.Contains(log.String(), "compress documents") {
			stop()
		}
		return time.Now()
	}
	if _, err := Open(ctx, opts); !errors.Is(err, context.Canceled) {
		t.Fatalf("it was not stopped: %v", err)
	}
	opts.Now = time.Now
	s, err := Open(t.Context(), opts)
	must(t, err)
	f := &fixture{Store: s, t: t}
	defer func() { f.Close() }()

	for key, want := range documents {
		if got, err := document(t.Context(), s.reader, key); err != nil || !bytes.Equal(got, want) {
			t.Fatalf("%v\n got %s\nwant %s", err, got, want)
		}
	}
	for _, query := range []string{
		`SELECT ` + withValues + `spec FROM actions WHERE spec != ''`, `SELECT ` + withValues + `json FROM specs`, selectRules + `WHERE kind = 'race'`,
	} {
		specs, err := queryAll(t.Context(), s.reader, scanValue[[]byte], query)
		if err != nil || len(specs) == 0 {
			t.Fatalf("%s: %v", query, err)
		}
		for _, spec := range specs {
			if whole, err := makeWhole(spec, ""); err != nil || spec[0] == ';' || !bytes.Contains(whole, withScript("old")) {
				t.Errorf("%s: %s, %v", query, whole, err)
			}
		}
	}
	if after := fileSize(t, path) + fileSize(t, s.walPath); after > before/2 {
		t.Errorf("from %d bytes to %d", before, after)
	}
	for _, step := range []string{`"format 3 of`, `"format 9 of`, `"compress documents"`, `"shrink the file"`} {
		if !strings.Contains(log.String(), `"upgrading the database" step=`+step) || strings.Count(log.String(), `of the upgrade" step=`+step) != 1 {
			t.Errorf("no start and end of %s in\n%s", step, &log)
		}
	}
	log.Reset()
	f.reopen()
	if log.Len() > 0 {
		t.Errorf("an ordinary start logs\n%s", &log)
	}
}

func TestALongStepReportsItsRows(t *testing.T) {
	var log bytes.Buffer
	ticks := make(chan time.Time)
	must(t, withProgress(t.Context(), slog.New(slog.NewTextHandler(&log, nil)), "working", ticks, func(ctx context.Context) error {
		reportRows(ctx, 20, 50)
		ticks <- time.Time{}
		return nil
	}))
	if !strings.Contains(log.String(), "rows=20 of=50") {
		t.Error(&log)
	}
}
