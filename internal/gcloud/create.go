package gcloud

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	tpu "google.golang.org/api/tpu/v2alpha1"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

// create turns the flags of queued-resources create into a draft. It accepts the alpha flags on the stable command too.
type create struct {
	*draft
	flags map[string][]flag
	file  func(name string) string
}

// read fills the draft. at is the position of the id among the words; project and zone apply if no flag gives them.
func (c *create) read(line commandLine, at int, project, zone string) {
	c.collect(line.flags)
	project, zone = cmp.Or(c.last("project").value, project), cmp.Or(c.last("zone").value, zone)
	for i, word := range line.words {
		switch name, err := fleet.ParseName(word.text); {
		case i == at && err == nil && name.IsRequest():
			project, zone = name.Project, name.Zone
			c.setID(name.ID)
		case i == at && !strings.HasPrefix(word.text, "[-"):
			c.setID(word.text)
		case i >= at || c.gaps.In(word.text):
			c.reportStray(word)
		}
	}
	c.setLocation(project, zone)
	c.Spec.Tpu = &tpu.Tpu{NodeSpec: []*tpu.NodeSpec{c.nodeSpec()}}
	c.readTier()
	c.readReservation()
	c.readWindow()
}

func (c *create) collect(flags []flag) {
	c.flags = map[string][]flag{}
	for _, f := range flags {
		if f.kind == isSwitch && !f.hasValue {
			f.value, f.hasValue = "true", true
		}
		switch earlier := c.flags[f.name]; {
		case !f.known:
			c.reportUnknown(f)
		case !f.hasValue:
			c.Problems.Addf(f.field, "%s has no value. Give it one, or remove it.", f.typed)
		case f.name == "flags-file":
			c.Problems.Addf("", "The flags in the file %s are not in the paste. Write them out in the command.", excerpt(f.value))
		default:
			if len(earlier) > 0 && f.kind != repeats && f.field != "" && earlier[len(earlier)-1].value != f.value {
				c.Problems.Addf(f.field, "--%s is given more than once. As in gcloud, only the last counts; check that you mean it.", f.name)
			}
			c.flags[f.name] = append(earlier, f)
		}
	}
}

func (c *create) reportUnknown(f flag) {
	name, _, _ := strings.Cut(f.typed, " ") // what follows a quoted space may be a secret
	if why := c.gaps.Why(name); why != "" {
		c.Problems.Addf("", "A flag could not be read, because %s. Check what it would add.", why)
		return
	}
	if len(c.Problems) > maxProblems { // the search for a likely flag is slow, and this would not be shown
		c.Problems.Addf("", "%s is not a flag of queued-resources create.", excerpt(name))
		return
	}
	if meant, field := likelyFlag(text.Keyword(name)); meant != "" {
		c.Problems.Addf(field, "%s is not a flag of queued-resources create, so it was not applied. Did you mean --%s?", excerpt(name), meant)
		return
	}
	c.Problems.Addf("", "%s is not a flag of queued-resources create, so it was not applied. Correct or remove it.", excerpt(name))
}

func (c *create) reportStray(stray word) {
	switch why := c.gaps.Why(stray.text); {
	case why != "":
		c.Problems.Addf("", "Part of the command could not be read, because %s. It may hold more flags, such as the tier; check them.", why)
	case strings.HasPrefix(stray.text, "[-"):
		choice, _, _ := strings.Cut(stray.text, "=")
		c.Problems.Addf("", "%s is a manual's way to offer a choice, so it was not applied. Write the flag that you want, without brackets.", excerpt(choice))
	case stray.secret:
		c.Problems.Addf("", "Words after --metadata or an unknown flag belong to no flag. If they are part of a value, put it in quotes.")
	default:
		text, _, _ := strings.Cut(stray.text, "=")
		c.Problems.Addf("", "The word %s belongs to no flag. Remove it, or put the value that it is part of in quotes.", excerpt(text))
	}
}

// last is the occurrence of a flag that counts. It is empty when there is none.
func (c *create) last(name string) flag {
	if given := c.flags[name]; len(given) > 0 {
		return given[len(given)-1]
	}
	return flag{}
}

func (c *create) given(name string) bool { return c.last(name).value != "" }

func (c *create) value(name string) string {
	f := c.last(name)
	return c.identifier(f.field, "--"+name, f.value)
}

func (c *create) switchedOn(name string) bool {
	return c.parseBool(c.last(name).field, "--"+name, c.value(name))
}

func (d *draft) parseBool(field fleet.Field, label, value string) bool {
	on, err := strconv.ParseBool(strings.ToLower(value))
	if err != nil && value != "" {
		d.Problems.Addf(field, "%s is true or false, not %q.", label, excerpt(value))
	}
	return on
}

func (d *draft) choice(field fleet.Field, label, value string, choices ...string) string {
	if value != "" && !slices.Contains(choices, text.Keyword(value)) {
		d.Problems.Addf(field, "%s is one of %s, not %q.", label, strings.Join(choices, ", "), excerpt(value))
		return ""
	}
	return enum(value)
}

// exclusive reports flags that gcloud refuses together.
func (c *create) exclusive(names ...string) {
	names = slices.DeleteFunc(names, func(name string) bool { return !c.given(name) })
	if len(names) > 1 {
		c.Problems.Addf(c.last(names[0]).field, "--%s and --%s cannot be used together. Keep one.", names[0], names[1])
	}
}
