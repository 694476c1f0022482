package views

import (
	"context"
	"slices"

	"github.com/a-h/templ"

	"tpuboard/internal/fleet"
)

// Buttons are what the details offer to the reader. They are empty for someone who only views.
type Buttons struct {
	Ask                *AskButton // nil where there is nobody to ask
	Verbs              []Button
	Clone, KeepAlive   bool
	Lease, Widen, Edit bool
}

type Button struct {
	Verb fleet.Verb
	// Refusal disables it, and says why.
	Refusal *fleet.Error
	// Quick sends it without a dialog.
	Quick bool
}

// offer is one button of the details. It opens Dialog, leads to Link, or with neither requeues at once.
type offer struct {
	ID, Label, Title string
	Dialog, Link     string
	Refusal          *fleet.Error
	// Likely is set for what a reader probably came to do.
	Likely, Primary bool
}

// The buttons in front stay on one line with "More", also on a phone.
const (
	frontButtons = 3
	frontLetters = 25
)

// arrange puts the likeliest buttons in front, and the rest under "More".
func (b Buttons) arrange(e *fleet.Entry) (front, more []offer) {
	letters := 0
	for _, c := range b.offers(e) {
		if c.Likely && c.Refusal == nil && len(front) < frontButtons && letters+len(c.Label) <= frontLetters {
			front, letters = append(front, c), letters+len(c.Label)
		} else {
			more = append(more, c)
		}
	}
	return front, more
}

// offers are in order of importance, with Delete last.
func (b Buttons) offers(e *fleet.Entry) (all []offer) {
	path := Path(e.Name)
	add := func(offered bool, c offer) {
		if offered {
			all = append(all, c)
		}
	}
	ask := offer{ID: "ask", Label: "Ask for it back", Dialog: path + "/ask", Likely: true}
	if b.Ask != nil {
		ask.Refusal, ask.Primary = b.Ask.Refusal, b.Ask.First
	}
	add(ask.Primary, ask)
	add(b.Widen, offer{ID: "widen", Label: "Try more options", Link: widenURL(e.Name), Likely: true, Title: "Add other zones, sizes or tiers. It keeps its place in the queue."})
	for _, button := range b.Verbs {
		add(button.Verb != fleet.Delete, verbOffer(e, button))
	}
	add(b.Clone, offer{ID: "clone", Label: "Clone", Link: link("/new", "clone", PaneValue(e.Name)), Likely: true})
	ask.Likely = !slices.ContainsFunc(b.Verbs, func(button Button) bool { return button.Refusal == nil })
	add(b.Ask != nil && !ask.Primary, ask)
	add(b.KeepAlive, offer{ID: "keep", Label: "Auto-requeue", Dialog: path + "/keep-alive"})
	add(b.Lease, offer{ID: "lease", Label: "Set a lease", Dialog: path + "/lease"})
	add(b.Edit, offer{ID: "edit", Label: "Note, protect or assign", Dialog: path + "/edit"})
	for _, button := range b.Verbs {
		add(button.Verb == fleet.Delete, verbOffer(e, button))
	}
	return all
}

func verbOffer(e *fleet.Entry, b Button) offer {
	c := offer{ID: string(b.Verb), Label: b.Verb.Label(), Refusal: b.Refusal, Likely: true}
	if !b.Quick {
		c.Dialog = Path(e.Name) + "/" + c.ID
	}
	switch b.Verb {
	case fleet.Requeue, fleet.Start:
		c.Primary = true
	case fleet.Maintain:
		c.Label = "Maintain now"
	case fleet.Delete:
		c.Likely = e.Phase() == fleet.Dead
	}
	return c
}

func (c offer) class(inFront bool) string {
	switch {
	case c.ID == string(fleet.Delete):
		return "button risky"
	case c.Primary && inFront:
		return "button primary"
	}
	return "button"
}

func requeueTitle(name fleet.Name) string {
	if name.RequeuedInPlace() {
		return "Resize it to 0 and back, to ask again for the same"
	}
	return "Delete it, and ask again for the same"
}

// opensDialog makes a link load into the dialog. Without JavaScript it is a page that leads back here.
func opensDialog(ctx context.Context, url string) templ.Attributes {
	return templ.Attributes{"href": link(url, "back", WithParams(frame(ctx).URL)), "hx-get": url, "hx-target": "#dialog"}
}
