package store

import (
	"testing"
	"unsafe"
)

func TestRenewingADigestLeavesAloneWhatPagesAreReading(t *testing.T) {
	f := open(t)
	f.list(f.Mark(), seen(f.now, active, `{}`))
	f.mirror.rows[name].digest = digest{1} // as an earlier release left it
	shown := f.find().Resource
	id := unsafe.StringData(shown.Name.ID)
	f.list(f.Mark(), seen(f.now, active, `{}`))
	if f.mirror.rows[name].digest == (digest{1}) || unsafe.StringData(shown.Name.ID) != id {
		t.Error("the digest was not renewed, or a resource in a snapshot was written to")
	}
}
