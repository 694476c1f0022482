package e2e

import (
	"testing"

	"github.com/PuerkitoBio/goquery"
)

// preview returns what the page's script gets as the person types.
func (g *getPage) preview() *goquery.Document {
	g.site.t.Helper()
	return g.site.post("/get/preview", g.fields).html(g.site.t)
}

func TestAPreviewSendsTheOptionsOnlyWhenTheyChange(t *testing.T) {
	w := newWorld(t).start().synced()
	g := w.openGet(getSpot, spotHere, spotThere).tick(spotHere)
	eventually(t, "the table settles, and is left out", func() bool {
		digest, sent := g.preview().Find("#options [name=draft_options]").Attr("value")
		if sent {
			g.set("draft_options", digest)
		}
		return !sent
	})
	contains(t, textOf(g.set("id", "Run").preview().Find("#terms")), "run")
	equal(t, g.tick(spotHere, spotThere).preview().Find("#options [checked]").Length(), 2)
}

func TestGetChipsSaysOneThingAboutANameAndWarnsOfALeaseThatEndsFirst(t *testing.T) {
	w := newWorld(t).start().synced()
	g := w.openGet(getSpot, spotHere, spotThere).tick(spotHere, spotThere)
	equal(t, textOf(g.set("id", " Dense 27B  final").preview().Find("#note-id")), "A name cannot have spaces. Try dense-27b-final.")
	equal(t, textOf(g.set("id", "dense/27b").preview().Find("#note-id")), "Give the race a name of letters, digits and -.")

	g.set("id", "run", "after:"+spotHere, "2h", "after:"+spotThere, "4h")
	contains(t, textOf(g.set("lease", "90m").preview().Find("#plan")), "The lease counts from now")
	lacks(t, textOf(g.set("lease", "3h").preview().Find("#plan")), "The lease counts from now")
}
