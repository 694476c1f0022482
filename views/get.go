package views

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"net/url"
	"slices"
	"time"

	"tpuboard/internal/access"
	"tpuboard/internal/capacity"
	"tpuboard/internal/fleet"
	"tpuboard/internal/form"
)

// Get is the Get chips page: a question, its options, and what ticking some of them would do.
type Get struct {
	Draft  form.Draft
	Saving Saving
	// Question is as it was typed, and Wish what could be read of it.
	Question url.Values
	Wish     capacity.Wish
	// Generations and Regions are those that are on sale.
	Generations, Regions []string

	// Accounts are the service accounts that the ticked options get in place of their project's default one.
	Accounts []string

	// Best are always shown. More and Unfit are folded.
	Best        []*GetOption
	More, Unfit GetFold
	// Note says why there are no options, why none fits, or why they are larger than the wish.
	Note string
	// Unread is set while no catalogue is known, and Estimating until the first estimate of waits is there.
	Unread, Estimating bool
	// NoQuota is set when it is not known of any option whether it fits.
	NoQuota bool

	// Widened is the waiting request that the options are added to, if any.
	Widened *fleet.Entry
	// Picked are the ticked options, soonest first.
	Picked []*GetOption
	// IsRace is false for a plain create.
	IsRace               bool
	Deadline, LeaseUntil time.Time
	// AgainFor is how long it would go on trying after preemptions.
	AgainFor time.Duration
	// Reclaim is what the picked options would delete first, and ReclaimDigest stands for that list.
	Reclaim       []*fleet.Entry
	ReclaimDigest string
	// Addresses is the most external addresses that one option needs, if that is many.
	Addresses int
	Warnings  []GetWarning
	Limit     access.LimitUse

	Problems fleet.Problems
	// Refused is set when a press of Request has sent nothing. Changes are then what is no longer as the page showed it.
	Refused bool
	Changes []string
	// Sent is where to see what this very form has already requested.
	Sent string
}

// GetOption is a row of the table.
type GetOption struct {
	capacity.Option
	Ticked bool
	Delay  time.Duration
	// Outside marks a ticked option that the question no longer covers, and Gone one that is no longer sold.
	Outside, Gone bool
	// Terms are its fit and its cost, which the form posts back.
	Terms string
	// ID is the id that it would be requested with.
	ID string
}

type GetFold struct {
	Options []*GetOption
	// Left counts those that are not drawn.
	Left int
}

// GetWarning is shown once. Options is empty when it covers all that are ticked.
type GetWarning struct {
	Message string
	Options []*GetOption
}

// OptionsDigestField posts back the OptionsDigest of the table that the browser shows.
const OptionsDigestField = "draft_options"

// OptionsDigest changes with anything in the table of options.
func (g Get) OptionsDigest(ctx context.Context) (string, error) {
	digest := sha256.New()
	err := getOptions(g).Render(ctx, digest)
	return hex.EncodeToString(digest.Sum(nil)), err
}

// URL has the question and the draft's id. What was typed below the question stays on the server.
func (g Get) URL() string {
	return WithParams(&url.URL{Path: "/get", RawQuery: g.Question.Encode()}, string(form.FieldWiden), g.Draft[form.FieldWiden], "draft", g.Saving.Draft.ID)
}

func widenURL(name fleet.Name) string { return link("/get", string(form.FieldWiden), PaneValue(name)) }

// id changes whenever the server may have changed the ticks, since a morph cannot untick a box that was clicked.
func (g Get) id(part string) string {
	return domID("option", g.Draft[fleet.FieldAsked]+g.Draft[form.FieldSuggested]+part)
}

func (g Get) hasRows() bool {
	return len(g.Best)+len(g.More.Options)+len(g.Unfit.Options) > 0 || g.Widened != nil
}

func (g Get) picks(tier fleet.Tier) bool {
	return slices.ContainsFunc(g.Picked, func(o *GetOption) bool { return o.Tier == tier })
}

func (f GetFold) ticked() (count int) {
	for _, o := range f.Options {
		count += fleet.CountTrue(o.Ticked)
	}
	return count
}
