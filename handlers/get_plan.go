package handlers

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"
	"github.com/labstack/echo/v4"

	"tpuboard/internal/autopilot"
	"tpuboard/internal/capacity"
	"tpuboard/internal/computespec"
	"tpuboard/internal/fleet"
	"tpuboard/internal/form"
	"tpuboard/views"
)

// order is the Get chips page, with what pressing Request would send.
type order struct {
	views.Get
	// newQuestion is set if the question is not the one that the form's options were listed for.
	newQuestion bool
	// original is the widened request as a form.
	original form.Draft
	// race has the one option of a plain create too. It has none until the form has a name.
	race fleet.Race
}

// soFar leaves out what the person may not have reached yet.
func (o *order) soFar() views.Get {
	page := o.Get
	page.Problems = slices.DeleteFunc(slices.Clone(o.Problems), func(p fleet.Problem) bool {
		unreached := p.Field == fleet.FieldID && o.Draft.Text(p.Field) == "" || p.Field == form.FieldReclaim || p.Field == fleet.FieldOptions && len(o.Draft.Picks()) == 0
		return unreached || o.Sent != "" && p.Field != capacity.WishChips && p.Field != capacity.WishMin
	})
	return page
}

// trimNameProblems keeps the first. A race, its requests and their nodes each have a rule for names, and together they read as contradictions.
func (o *order) trimNameProblems() {
	count := 0
	o.Problems = slices.DeleteFunc(o.Problems, func(p fleet.Problem) bool {
		count += fleet.CountTrue(p.Field == fleet.FieldID)
		return p.Field == fleet.FieldID && count > 1
	})
}

// needsRace is false for one option that Google can be left to see through by itself.
func (o *order) needsRace() bool {
	if len(o.Picked) != 1 || o.Widened != nil {
		return len(o.Picked) > 0 || o.Widened != nil
	}
	only := o.Picked[0]
	timedByUs := only.Source == fleet.ComputeSource && o.Draft.Text(fleet.FieldDeadline) != "" // Compute Engine takes no deadline
	return only.Delay > 0 || len(only.Reclaim) > 0 || timedByUs
}

// planOrder builds the requests for the ticked options, and checks them as sending would.
func (s *Server) planOrder(c echo.Context, o *order) error {
	o.IsRace = o.needsRace()
	s.readTimes(o)
	o.listReclaim()
	o.warnOfOptions(s.Store.Policy().Allowances)
	o.warnOfShortLease(s.Store.Now())
	name := o.Draft.Lower(fleet.FieldID)
	if words := strings.Fields(name); len(words) > 1 {
		o.Problems.Addf(fleet.FieldID, "A name cannot have spaces. Try %s.", strings.Join(words, "-"))
	}
	o.race = fleet.Race{RequestID: name, Deadline: o.Deadline, LeaseUntil: o.LeaseUntil}
	if o.Draft.Ticked(fleet.FieldAgain) {
		o.race.Again = autopilot.DefaultAgain(s.Store.Now())
	}
	if e := o.Widened; e != nil {
		o.race.Options = []fleet.RaceOption{{Target: e.Name, Shape: e.Shape, Tier: e.Tier, Adopted: true, CreateTime: e.CreateTime}}
	}
	for _, row := range o.Picked {
		o.addOption(row, s.Store.Policy().UsualAccount(row.Project), s.clockOf(o.Draft))
	}
	if name == "" {
		o.Problems.Addf(fleet.FieldID, "Give it a name.")
	}
	if len(o.Picked) == 0 {
		o.Problems.Addf(fleet.FieldOptions, "Tick at least one option.")
	}
	if name == "" || o.Problems.Of(fleet.FieldOptions)+o.Problems.Of(form.FieldWiden) != "" {
		return nil
	}
	return s.checkOrder(c, o)
}

func (s *Server) readTimes(o *order) {
	clock := s.clockOf(o.Draft)
	var problems fleet.Problems
	o.LeaseUntil, problems = s.leaseEnd(o.Draft)
	o.Problems = append(o.Problems, problems...)
	if o.IsRace {
		o.Deadline = clock.Now.Add(fleet.DefaultRaceDeadline)
	}
	if typed := o.Draft.Text(fleet.FieldDeadline); typed != "" {
		if deadline, err := clock.Future(typed); err != nil {
			o.Problems.Addf(fleet.FieldDeadline, "%v", err)
		} else {
			o.Deadline = deadline
		}
	}
}

// listReclaim asks for agreement to exactly the deletes that are listed.
func (o *order) listReclaim() {
	byPick := map[string]*fleet.Entry{}
	for _, row := range o.Picked {
		for _, ended := range row.Reclaim {
			byPick[views.Pick(ended)] = ended
		}
	}
	picks := slices.Sorted(maps.Keys(byPick))
	for _, pick := range picks {
		o.Reclaim = append(o.Reclaim, byPick[pick])
	}
	o.ReclaimDigest = uuid.NewSHA1(uuid.Nil, []byte(strings.Join(picks, "\n"))).String()
	switch agreed := o.Draft[form.FieldReclaim]; {
	case len(picks) == 0 || agreed == o.ReclaimDigest:
	case agreed == "":
		o.Problems.Addf(form.FieldReclaim, "Agree to delete the ended requests, or untick the options that need their quota.")
	default:
		o.Problems.Addf(form.FieldReclaim, "The requests to delete are not those that you agreed to. Check the list, and agree again.")
	}
}

func (o *order) addOption(row *views.GetOption, usualAccount string, clock form.Clock) {
	if row.Gone {
		o.Problems.Addf(fleet.FieldOptions, "%s is no longer sold to you. Untick it.", row.Title())
		return
	}
	draft := o.Draft.Shared().ForOffer(row.Offer)
	row.ID = o.freeID(row.Offer)
	draft[fleet.FieldID] = row.ID
	if !o.IsRace && row.Source == fleet.TPUSource && o.Problems.Of(fleet.FieldDeadline) == "" {
		draft[fleet.FieldDeadline] = o.Draft[fleet.FieldDeadline]
	}
	if o.original != nil {
		for _, lack := range draft.Carry(o.original) {
			o.warn("This is not carried over from "+o.Widened.Name.ID+": "+lack+".", row)
		}
	}
	if draft.Text(fleet.FieldAccount) == "" && usualAccount != "" {
		draft[fleet.FieldAccount] = usualAccount
		o.Accounts = append(o.Accounts, usualAccount)
	}
	target, spec, problems := draft.Build(clock)
	o.Problems = append(o.Problems, problems...)
	option := fleet.RaceOption{Target: target, Spec: spec, Shape: row.Shape, Tier: row.Tier, After: row.Delay}
	for _, ended := range row.Reclaim {
		option.Reclaim = append(option.Reclaim, fleet.Incarnation{Name: ended.Name, CreateTime: ended.CreateTime})
	}
	o.race.Options = append(o.race.Options, option)
}

// freeID is the race's name, with a number if another of its options has that in the same project and zone.
func (o *order) freeID(offer fleet.Offer) string {
	name, id := o.race.RequestID, o.race.RequestID
	taken := func(other fleet.RaceOption) bool {
		return other.Target.Project == offer.Project && other.Target.Zone == offer.Zone && other.Target.ID == id
	}
	for n := 2; name != "" && slices.ContainsFunc(o.race.Options, taken); n++ {
		suffix := "-" + strconv.Itoa(n)
		id = strings.TrimRight(name[:min(len(name), computespec.MaxID(fleet.Groups)-len(suffix))], "-") + suffix
	}
	return id
}

// idempotencyKey is the same for a form that is sent again, and changes with anything that would change the requests.
func (o *order) idempotencyKey() string {
	o.Draft["key"] = cmp.Or(o.Draft["key"], uuid.NewString())
	parts := []string{o.Draft.PicksText(), o.race.RequestID}
	for _, field := range []fleet.Field{
		"key", fleet.FieldStartup, fleet.FieldDeadline, fleet.FieldLease, fleet.FieldRunTime, fleet.FieldAgain, form.FieldInternalIPs, form.FieldWiden,
	} {
		parts = append(parts, o.Draft.Text(field))
	}
	return uuid.NewSHA1(uuid.Nil, []byte(strings.Join(parts, "\x00"))).String()
}
