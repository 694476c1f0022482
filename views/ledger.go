package views

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/a-h/templ"

	"tpuboard/internal/capacity"
	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

type Ledger struct {
	capacity.Ledger // the Cloud TPU API's
	Compute         capacity.Ledger
	Projects        []string
	Reservations    []capacity.Reservation
	// Refused are the deletes by a reclaim that have lately ended badly.
	Refused []*fleet.Action
	// Open and OpenPart pick the part of an account whose resources are listed.
	Open     string
	OpenPart string
}

// books are a project's ledgers, one for each source in use. Compute Engine's is left out beside another while it has nothing to show.
func (l Ledger) books(ctx context.Context, project string) (books []Ledger) {
	for i, source := range frame(ctx).Feeds.InUse(project) {
		book := l
		if source == fleet.ComputeSource {
			book.Ledger = l.Compute
		}
		if used, unused := book.linesOf(project); i == 0 || len(used)+len(unused) > 0 {
			books = append(books, book)
		}
	}
	return books
}

func (l Ledger) inChips() bool { return l.Source == fleet.ComputeSource }

func (l Ledger) sectionID(project string) string {
	if l.inChips() {
		return domID("compute-ledger", project)
	}
	return domID("ledger", project)
}

// linesOf splits a project's accounts into those in use and those that only have a limit.
func (l Ledger) linesOf(project string) (used, unused []capacity.Line) {
	for _, line := range l.Lines {
		if line.Project == project && (line.Used()+line.Stopped() > 0 || line.Unsized) {
			used = append(used, line)
		} else if line.Project == project {
			unused = append(unused, line)
		}
	}
	return used, unused
}

func (l Ledger) dead() (requests, cores int) {
	for _, line := range l.Lines {
		requests, cores = requests+len(line.Dead.Entries), cores+line.Dead.Amount
	}
	return requests, cores
}

// segment is a part of an account, placed on its bar in percent.
type segment struct {
	Name     string
	Tone     string
	Part     *capacity.Part
	X, Width string
	// Toggle is the page with its resources listed or, if they are, without them.
	Toggle  string
	InPlace templ.Attributes
	Open    bool
}

func percent(value float64) string { return fmt.Sprintf("%.2f%%", value) }

// segments divides a line's bar. The full width is the limit, or the amount in use if that is larger.
func (l Ledger) segments(ctx context.Context, line capacity.Line) (all []segment) {
	account := line.String()
	whole, offset := float64(max(line.Limit.Value, line.Used()+line.Stopped(), 1)), 0.0
	for _, s := range []segment{
		{Name: string(fleet.Running), Tone: "ok", Part: &line.Running},
		{Name: string(fleet.Waiting), Tone: "wait", Part: &line.Waiting},
		{Name: string(fleet.Dead), Tone: "held", Part: &line.Dead},
		{Name: string(fleet.Idle), Tone: "idle", Part: &line.Other},
		{Name: "reserved", Tone: "reserved", Part: &line.Reserved},
	} {
		if len(s.Part.Entries) > 0 || s.Part.Amount > 0 {
			width := 100 * float64(s.Part.Amount) / whole
			s.X, s.Width, offset = percent(offset), percent(width), offset+width
			s.Open = l.Open == account && l.OpenPart == s.Name
			s.Toggle = s.toggleURL(ctx, account)
			s.InPlace = inPlace(s.Toggle)
			all = append(all, s)
		}
	}
	return all
}

func (s segment) label(line capacity.Line) string {
	word := s.Name
	switch {
	case s.Name == string(fleet.Idle):
		word = "not running"
	case s.Name == string(fleet.Dead) && line.Source == fleet.ComputeSource:
		word = "stopped, which may hold quota"
	}
	if line.Unsized {
		return text.Count(len(s.Part.Entries), "resource") + " " + word
	}
	return text.Number(s.Part.Amount) + " " + word
}

func (s segment) toggleURL(ctx context.Context, account string) string {
	if s.Open {
		return Amend(frame(ctx).URL, "open", "", "part", "")
	}
	return Amend(frame(ctx).URL, "open", account, "part", s.Name)
}

func freeText(line capacity.Line) string {
	switch {
	case line.Unsized:
		return line.Unit() + "s unknown"
	case line.Pool == fleet.ReservedPool:
		return "from a reservation"
	case !line.Limit.Known:
		return "limit unknown"
	case line.Used() > line.Limit.Value:
		return fmt.Sprintf("%s over the limit of %s %ss", text.Number(line.Used()-line.Limit.Value), text.Number(line.Limit.Value), line.Unit())
	}
	return fmt.Sprintf("%s of %s %ss free", text.Number(line.Free()), text.Number(line.Limit.Value), line.Unit())
}

type holding struct {
	Owner string
	capacity.Part
}

func byOwner(line capacity.Line, s segment) []holding {
	owners := map[string]holding{}
	for _, e := range s.Part.Entries {
		h := owners[e.Owner()]
		owners[e.Owner()] = holding{cmp.Or(e.Owner(), "No owner"), capacity.Part{Amount: h.Amount + line.AmountOf(e, fleet.Phase(s.Name)), Entries: append(h.Entries, e)}}
	}
	return slices.SortedFunc(maps.Values(owners), func(a, b holding) int { return cmp.Or(b.Amount-a.Amount, cmp.Compare(a.Owner, b.Owner)) })
}

// reclaimPartURL covers the dead part of one line.
func reclaimPartURL(a capacity.Account) string {
	return link("/reclaim", "project", a.Project, "zone", a.Zone, "family", a.Family, "pool", string(a.Pool))
}

// reclaimURL covers all that would free a quota, which for on demand includes dead reserved requests.
func reclaimURL(a capacity.Account) string {
	if a.Pool == fleet.OnDemandPool {
		return reclaimPartURL(a) + "&reserved=on"
	}
	return reclaimPartURL(a)
}

// quotaAdvice is for the Service Usage API, whose fixes differ from the TPU API's.
func (l Ledger) quotaAdvice(project string, failure *fleet.Error) fleet.Advice {
	advice := fleet.Advice{Next: "Everything else works without them, and the config file can give them, under quotas."}
	if l.inChips() {
		advice.Next = "Everything else works without them."
	}
	switch {
	case failure.Kind == fleet.APIDisabled:
		advice.Command = text.ShellLine("gcloud", "services", "enable", "serviceusage.googleapis.com", "--project="+project)
	case failure.Kind == fleet.Permission && failure.Subkind == "":
		advice.Command = fleet.GrantCommand(project, "MEMBER", "roles/serviceusage.serviceUsageViewer")
	}
	return advice
}
