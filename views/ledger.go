package views

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/a-h/templ"

	"tpuboard/internal/capacity"
	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

type Ledger struct {
	capacity.Ledger
	Projects     []string
	Reservations []Reservation
	// Refused are the deletes by a reclaim that have lately ended badly.
	Refused []*fleet.Action
	// Open and OpenPart pick the part of an account whose resources are listed.
	Open     string
	OpenPart string
}

type Reservation struct {
	fleet.Reservation
	Project, Zone string
	ReadAt        time.Time
}

// linesOf splits a project's accounts into those in use and those that only have a limit.
func (l Ledger) linesOf(project string) (used, unused []capacity.Line) {
	for _, line := range l.Lines {
		if line.Project == project && (line.Used() > 0 || line.Unsized) {
			used = append(used, line)
		} else if line.Project == project {
			unused = append(unused, line)
		}
	}
	return used, unused
}

func (l Ledger) dead() (requests, cores int) {
	for _, line := range l.Lines {
		requests, cores = requests+len(line.Dead.Entries), cores+line.Dead.Cores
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
	whole, offset := float64(max(line.Limit.Value, line.Used(), 1)), 0.0
	for _, s := range []segment{
		{Name: string(fleet.Running), Tone: "ok", Part: &line.Running},
		{Name: string(fleet.Waiting), Tone: "wait", Part: &line.Waiting},
		{Name: string(fleet.Dead), Tone: "held", Part: &line.Dead},
		{Name: string(fleet.Idle), Tone: "idle", Part: &line.Other},
		{Name: "reserved", Tone: "reserved", Part: &line.Reserved},
	} {
		if len(s.Part.Entries) > 0 {
			width := 100 * float64(s.Part.Cores) / whole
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
	if s.Name == string(fleet.Idle) {
		word = "not running"
	}
	if line.Unsized {
		return text.Count(len(s.Part.Entries), "resource") + " " + word
	}
	return text.Number(s.Part.Cores) + " " + word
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
		return "cores unknown"
	case line.Pool == fleet.ReservedPool:
		return "from a reservation"
	case !line.Limit.Known:
		return "limit unknown"
	case line.Used() > line.Limit.Value:
		return fmt.Sprintf("%s over the limit of %s cores", text.Number(line.Used()-line.Limit.Value), text.Number(line.Limit.Value))
	}
	return fmt.Sprintf("%s of %s cores free", text.Number(line.Free()), text.Number(line.Limit.Value))
}

type holding struct {
	Owner string
	capacity.Part
}

func byOwner(part *capacity.Part) []holding {
	owners := map[string]holding{}
	for _, e := range part.Entries {
		h := owners[e.Owner()]
		owners[e.Owner()] = holding{cmp.Or(e.Owner(), "No owner"), capacity.Part{Cores: h.Cores + e.Shape.Cores, Entries: append(h.Entries, e)}}
	}
	return slices.SortedFunc(maps.Values(owners), func(a, b holding) int { return cmp.Or(b.Cores-a.Cores, cmp.Compare(a.Owner, b.Owner)) })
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
func quotaAdvice(project string, failure *fleet.Error) fleet.Advice {
	advice := fleet.Advice{Next: "Everything else works without them, and the config file can give them, under quotas."}
	switch {
	case failure.Kind == fleet.APIDisabled:
		advice.Command = text.ShellLine("gcloud", "services", "enable", "serviceusage.googleapis.com", "--project="+project)
	case failure.Kind == fleet.Permission && failure.Subkind == "":
		advice.Command = fleet.GrantCommand(project, "MEMBER", "roles/serviceusage.serviceUsageViewer")
	}
	return advice
}
