package e2e

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/PuerkitoBio/goquery"
)

// getPage is the Get chips form as a browser without JavaScript holds it.
type getPage struct {
	site   site
	page   *goquery.Document
	fields url.Values
}

func optionKey(project, zone, size, tier string) string {
	return strings.Join([]string{project, zone, "tpu", size, tier}, "/")
}

// openGet waits until the page lists the options, as catalogues are read after the fleet.
func (s site) openGet(path string, keys ...string) *getPage {
	s.t.Helper()
	g := &getPage{site: s}
	eventually(s.t, "the options are listed", func() bool {
		g.read(s.page(path))
		return !slices.ContainsFunc(keys, func(key string) bool { return g.row(key).Length() == 0 })
	})
	return g
}

func (g *getPage) read(page *goquery.Document) {
	g.page, g.fields = page, url.Values{}
	page.Find("#get input[name]:not([type=checkbox]), #get input[name][checked]").Each(func(_ int, input *goquery.Selection) {
		g.fields.Add(input.AttrOr("name", ""), input.AttrOr("value", "on"))
	})
	page.Find("#get select").Each(func(_ int, menu *goquery.Selection) {
		chosen := menu.Find("[selected]")
		g.fields.Set(menu.AttrOr("name", ""), chosen.AttrOr("value", chosen.Text()))
	})
	g.fields.Set("startup_script", page.Find("#startup_script").Text())
}

func (g *getPage) row(key string) *goquery.Selection {
	return g.page.Find(`[data-option="` + key + `"]`)
}

func (g *getPage) text(selector string) string { return textOf(g.page.Find(selector)) }

func (g *getPage) ticked() (keys []string) {
	for name := range g.fields {
		if key, found := strings.CutPrefix(name, "pick:"); found {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

// tick leaves only these options ticked.
func (g *getPage) tick(keys ...string) *getPage {
	for _, key := range g.ticked() {
		g.fields.Del("pick:" + key)
	}
	for _, key := range keys {
		g.fields.Set("pick:"+key, "on")
	}
	return g
}

func (g *getPage) set(namesAndValues ...string) *getPage {
	for pair := range slices.Chunk(namesAndValues, 2) {
		g.fields.Set(pair[0], pair[1])
	}
	return g
}

// press leaves the page as it is, as Back would find it, and returns where the button leads.
func (g *getPage) press(button string) string {
	g.site.t.Helper()
	r := g.site.post("/get", g.set("do", button).fields)
	if r.status != http.StatusSeeOther {
		g.site.t.Fatalf("status %d: %s", r.status, textOf(r.html(g.site.t).Find("#refusal, .empty")))
	}
	return r.header.Get("Location")
}

// show presses Show options, and returns the page's new address.
func (g *getPage) show() string {
	g.site.t.Helper()
	address := g.press("show")
	g.read(g.site.page(address))
	return address
}

// refused presses Request, and returns why nothing was sent.
func (g *getPage) refused() string {
	g.site.t.Helper()
	r := g.site.post("/get", g.set("do", "request").fields)
	equal(g.site.t, r.status, http.StatusUnprocessableEntity)
	g.read(r.html(g.site.t))
	return g.text("#refusal")
}
