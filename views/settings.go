package views

import (
	"fmt"
	"slices"
	"strings"

	"tpuboard/internal/config"
	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

type Settings struct {
	Config   config.Status
	Sources  SourceGrid
	Sections []ConfigSection
	// DatabaseBytes is zero for an admin of only some projects.
	DatabaseBytes int64
}

// ConfigSection is one of the file's lists, such as roles.
type ConfigSection struct {
	Key, Title string
	Columns    []string
	Rows       [][]string
}

func (s *ConfigSection) Add(cells ...string) { s.Rows = append(s.Rows, cells) }

type SourceGrid struct {
	Read, LeftOut []fleet.Source
	Projects      []ProjectSources
	Fixes         []SourceFix
}

// ProjectSources has a state for each source that is read.
type ProjectSources struct {
	Project string
	States  []SourceState
}

type SourceState string

const (
	SourceOn      SourceState = "on"
	SourceOff     SourceState = "off"
	SourceFailing SourceState = "failing"
	SourcePartial SourceState = "partial"
	SourceLate    SourceState = "late"
	SourceUnread  SourceState = "unread"
)

func (s SourceState) look() (label, tone string) {
	switch s {
	case SourceOn:
		return "On", "ok"
	case SourceOff:
		return "Off", "idle"
	case SourceFailing:
		return "Failing", "bad"
	case SourcePartial:
		return "Some zones fail", "notice"
	case SourceLate:
		return "Stale", "notice"
	default:
		return "Not read yet", "busy"
	}
}

// SourceFix has the projects in which a source fails for one cause.
type SourceFix struct {
	Source   fleet.Source
	State    SourceState
	Projects []ProjectFix
}

type ProjectFix struct {
	Project string
	Failure *fleet.Error
	Advice  fleet.Advice
}

// distinct lists a part of each project's fix, without repeats.
func (f SourceFix) distinct(part func(ProjectFix) string) (parts []string) {
	for _, fix := range f.Projects {
		if value := part(fix); value != "" && !slices.Contains(parts, value) {
			parts = append(parts, value)
		}
	}
	return parts
}

func (f SourceFix) where() string {
	if len(f.Projects) > 3 {
		return text.Count(len(f.Projects), "project")
	}
	return text.Listed(f.distinct(func(fix ProjectFix) string { return fix.Project }))
}

func (f SourceFix) steps() []string {
	return f.distinct(func(fix ProjectFix) string { return fix.Advice.Next })
}

func (f SourceFix) commands() string {
	return strings.Join(f.distinct(func(fix ProjectFix) string { return fix.Advice.Command }), "\n")
}

func sourcePurpose(source fleet.Source) string {
	return map[fleet.Source]string{
		fleet.TPUSource: "Requests and nodes", fleet.ComputeSource: "Slices, VMs and GKE",
		fleet.LogsSource: "Creators and startup scripts", fleet.MetricsSource: "Chip use and idle hardware",
	}[source]
}

func (s Settings) awaitingRestart() (keys []string) {
	for _, setting := range s.Config.Settings {
		if setting.AfterRestart != nil {
			keys = append(keys, setting.Key)
		}
	}
	return keys
}

// chosen reports a setting that someone has set, or is about to. The rest are folded away.
func chosen(s config.Setting) bool {
	return s.Origin != config.FromDefault || s.AfterRestart != nil || s.Reloads
}

func (s Settings) settings(wantChosen bool) []config.Setting {
	return slices.DeleteFunc(slices.Clone(s.Config.Settings), func(setting config.Setting) bool { return chosen(setting) != wantChosen })
}

func (s Settings) emptySections() (keys []string) {
	for _, section := range s.Sections {
		if len(section.Rows) == 0 {
			keys = append(keys, section.Key)
		}
	}
	return keys
}

func overriddenBy(s config.Setting) string {
	if s.Origin == config.FromFlag {
		return "--" + s.Key
	}
	return s.Variable
}

func diskSize(bytes int64) string {
	if bytes >= 1e9 {
		return fmt.Sprintf("%.1f GB", float64(bytes)/1e9)
	}
	return fmt.Sprintf("%.1f MB", float64(bytes)/1e6)
}
