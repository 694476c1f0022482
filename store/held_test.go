package store

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestALargeListWaitsBesideTheDatabaseAndNotBesideALinkToIt(t *testing.T) {
	f, links := open(t), t.TempDir()
	must(t, f.Close())
	opts := f.opts
	opts.Path = filepath.Join(links, "link.db")
	must(t, os.Symlink(f.opts.Path, opts.Path))
	var err error
	f.Store, err = Open(t.Context(), opts)
	must(t, err)
	must(t, os.RemoveAll(links)) // unlike a read-only folder, this stops root too
	f.list(f.Mark(), seen(f.now, provisioning, `{}`))
	f.list(f.Mark(), seen(f.now, active, `"`+strings.Repeat("x", heldInMemory)+`"`))
	if state := f.find().State; state != active {
		t.Errorf("it is %s", state)
	}
}
