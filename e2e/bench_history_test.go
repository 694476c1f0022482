//go:build bench

package e2e

import (
	"database/sql"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/pressly/goose/v3"
)

// pastYear returns a database of its own with 300,000 ended requests. The first call makes them, and later ones copy its file.
func (b bench) pastYear() string {
	original := filepath.Join(scratch, "past-year.db")
	if _, err := os.Stat(original); err != nil {
		b.writeReleasedHistory(original)
		b.upgrade(original)
	}
	from, err := os.Open(original)
	must(b.t, err)
	defer from.Close()
	to, err := os.Create(b.newDB())
	must(b.t, err)
	_, err = io.Copy(to, from)
	must(b.t, err)
	must(b.t, to.Sync())
	must(b.t, to.Close())
	return to.Name()
}

// writeReleasedHistory uses the first release's format, which never changes, so that the upgrade is measured too.
func (b bench) writeReleasedHistory(path string) {
	db, err := sql.Open("sqlite3", path+"?_journal_mode=OFF&_synchronous=OFF")
	must(b.t, err)
	defer db.Close()
	db.SetMaxOpenConns(1)
	migrations, err := goose.NewProvider(goose.DialectSQLite3, db, os.DirFS("../store/migrations"))
	must(b.t, err)
	_, err = migrations.UpTo(b.t.Context(), 2)
	must(b.t, err)
	_, err = db.Exec(testdata(b.t, "busy_history.sql"))
	must(b.t, err)
}

// upgrade runs a server that reads nothing, since its Google refuses every call.
func (b bench) upgrade(path string) {
	equal(b.t, b.cloud.do(http.MethodPost, "/control/fault", `{"code": 14, "message": "Closed for the upgrade."}`).status, http.StatusOK)
	before, began := b.fileMB(path), time.Now()
	server := &process{command: binary(b.t, nil, append(b.serveArgs(path), "--listen", "127.0.0.1:0")...)}
	stdout, err := server.command.StdoutPipe()
	must(b.t, err)
	must(b.t, server.command.Start())
	_, err = stdout.Read(make([]byte, 1)) // it prints its address once the upgrade is done
	must(b.t, err)
	took, peak := time.Since(began), b.peakMB(server)
	server.t = b.t
	must(b.t, server.terminate())
	b.report("Upgrade of 300,000 ended requests", "", true, "%.0f s, %d MB of memory; the file from %d to %d MB", took.Seconds(), peak, before, b.fileMB(path))
	equal(b.t, b.cloud.do(http.MethodPost, "/control/clear-faults", `{}`).status, http.StatusOK)
}

func (b bench) fileMB(path string) int64 {
	info, err := os.Stat(path)
	must(b.t, err)
	return info.Size() / 1e6
}
