package access

import (
	"fmt"
	"strings"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

// LimitUse is a person's limit, with what counts against it. It is zero for someone who has none.
type LimitUse struct {
	Person string
	Limit
	// Held are the chips that they hold or wait for.
	Held int
	// Unsized is the id of something of theirs whose size is unknown, and so is missing from Held.
	Unsized string
	// Disallowed is the part of Held in a tier or a project that the limit does not allow.
	Disallowed int
	// HeldIn are the projects that Held comes from.
	HeldIn []string
}

// Left is how many more chips they may ask for. It means nothing unless Capped is set.
func (u LimitUse) Left() int {
	if u.Unsized != "" {
		return 0
	}
	return max(u.Chips-u.Held, 0)
}

// Over is how many chips they have beyond their cap.
func (u LimitUse) Over() int {
	if !u.Capped {
		return 0
	}
	return max(u.Held-u.Chips, 0)
}

// Overrun reports hardware that the limit would not have allowed.
func (u LimitUse) Overrun() bool { return u.Over() > 0 || u.Disallowed > 0 }

// Fits reports whether the cap has room for more chips in a project. Zero chips is an unknown size.
func (u LimitUse) Fits(project string, chips int) bool {
	return !u.Capped || !u.AppliesIn(project) || chips > 0 && chips <= u.Left()
}

// Problems lists why the limit rules out asking for hardware. It names the person, as others read it in the activity and on rules.
func (u LimitUse) Problems(project string, shape fleet.Shape, tier fleet.Tier) (problems fleet.Problems) {
	add := func(field fleet.Field, format string, args ...any) {
		problems = append(problems, fleet.Problem{Field: field, Kind: fleet.OverLimit, Message: fmt.Sprintf(format, args...)})
	}
	if !u.AllowsProject(project) {
		add(fleet.FieldProject, "The limit for %s allows only these projects: %s. Use one of them, or ask an admin to allow %s.", u.Person, strings.Join(u.Projects, ", "), project)
	}
	if !u.AllowsTier(project, tier) {
		add(fleet.FieldTier, "The limit for %s allows only these tiers: %s. Choose one of them, or ask an admin to allow others.", u.Person, u.TierNames())
	}
	if !u.Fits(project, shape.Chips) {
		add(fleet.FieldType, "The limit for %s is %s, %s", u.Person, text.Count(u.Chips, "chip"), u.whyNoRoom(shape))
	}
	return problems
}

func (u LimitUse) whyNoRoom(shape fleet.Shape) string {
	held := "with " + text.Number(u.Held) + " running or waiting"
	switch {
	case u.Chips == 0:
		return "so nothing can be requested. Ask an admin to raise it."
	case !shape.Known():
		return "and tpuboard cannot tell how many this has. Choose a size that it knows, or ask an admin to request it."
	case shape.Chips > u.Chips:
		return fmt.Sprintf("%s, and this needs %s. Ask for fewer, or ask an admin to raise the limit.", held, text.Number(shape.Chips))
	case u.Unsized != "":
		return fmt.Sprintf("and tpuboard cannot tell how many %s has. Delete that first, or ask an admin to request this.", u.Unsized)
	}
	return fmt.Sprintf("%s, and this needs %s more. Free %s first, or ask an admin to raise the limit.",
		held, text.Number(shape.Chips), text.Count(u.Held+shape.Chips-u.Chips, "chip"))
}
