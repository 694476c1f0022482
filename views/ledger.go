package views

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"tpuboard/internal/capacity"
	"tpuboard/internal/fleet"
)

type Ledger struct {
	capacity.Ledger
	Projects     []string
	Reservations []Reservation
	// Open and OpenPart pick the part of an account whose resources are listed.
	Open     string
	OpenPart fleet.Phase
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
	Phase    fleet.Phase
	Tone     string
	Part     *capacity.Part
	X, Width string
}

func percent(value float64) string { return fmt.Sprintf("%.2f%%", value) }

// segments share out the limit or, where there is none or it is exceeded, what is in use.
func segments(line capacity.Line) (all []segment) {
	whole, offset := float64(max(line.Limit.Value, line.Used(), 1)), 0.0
	for _, s := range []segment{{Phase: fleet.Running, Tone: "ok"}, {Phase: fleet.Waiting, Tone: "wait"}, {Phase: fleet.Dead, Tone: "held"}, {Phase: fleet.Idle, Tone: "idle"}} {
		if s.Part = line.Part(s.Phase); len(s.Part.Entries) > 0 {
			width := 100 * float64(s.Part.Cores) / whole
			s.X, s.Width, offset = percent(offset), percent(width), offset+width
			all = append(all, s)
		}
	}
	return all
}

func (s segment) label(line capacity.Line) string {
	word := string(s.Phase)
	if s.Phase == fleet.Idle {
		word = "in other states"
	}
	if line.Unsized {
		return fleet.Count(len(s.Part.Entries), "resource") + " " + word
	}
	return fleet.Number(s.Part.Cores) + " " + word
}

func (l Ledger) isOpen(line capacity.Line, s segment) bool {
	return l.Open == line.String() && l.OpenPart == s.Phase
}

func (l Ledger) toggleURL(ctx context.Context, line capacity.Line, s segment) string {
	if l.isOpen(line, s) {
		return Amend(frame(ctx).URL, "open", "", "part", "")
	}
	return Amend(frame(ctx).URL, "open", line.String(), "part", string(s.Phase))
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
		return fmt.Sprintf("%s over the limit of %s cores", fleet.Number(line.Used()-line.Limit.Value), fleet.Number(line.Limit.Value))
	}
	return fmt.Sprintf("%s of %s cores free", fleet.Number(line.Free()), fleet.Number(line.Limit.Value))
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

func reclaimURL(a capacity.Account) string {
	return link("/reclaim", "project", a.Project, "zone", a.Zone, "family", a.Family, "pool", string(a.Pool))
}

// quotaAdvice is for the Service Usage API, whose fixes differ from the TPU API's.
func quotaAdvice(project string, failure *fleet.Error) fleet.Advice {
	advice := fleet.Advice{Next: "Everything else works without them, and the config file can give them, under quotas."}
	switch {
	case failure.Kind == fleet.APIDisabled:
		advice.Command = fleet.ShellLine("gcloud", "services", "enable", "serviceusage.googleapis.com", "--project="+project)
	case failure.Kind == fleet.Permission && failure.Cause == "":
		advice.Command = fleet.GrantCommand(project, "MEMBER", "roles/serviceusage.serviceUsageViewer")
	}
	return advice
}
