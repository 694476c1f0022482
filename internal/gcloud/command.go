package gcloud

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
	"tpuboard/internal/tpuspec"
)

const codeFence = "```"

// printer gathers the flags of one command.
type printer struct {
	flags   []string
	omitted []string
	alpha   bool
}

// Command prints a create command. It uses gcloud alpha only if the spec needs it. What gcloud cannot express is
// listed in omitted, and in a leading comment that Read reports. The keys of withheld metadata get such a comment too.
func Command(target fleet.Name, spec *tpuspec.Spec, withholdMetadata bool) (command string, omitted []string) {
	if canonical, err := tpuspec.CanonicalIn(target.Project, spec); err == nil {
		spec = canonical
	}
	var p printer
	p.value("project", target.Project)
	p.value("zone", target.Zone)
	p.nodeNames(target, spec)
	node := tpuspec.FirstNode(spec)
	p.node(node)
	p.window(spec)
	p.reservation(target, spec.ReservationName)
	p.tier(spec) // its flags depend on whether the ones above need gcloud alpha
	var withheld []string
	if withholdMetadata {
		withheld = slices.Sorted(maps.Keys(node.Metadata))
	} else {
		p.pairs("metadata", node.Metadata) // last, as it can run to many lines
	}

	start := "gcloud compute tpus queued-resources create "
	if p.alpha {
		start = "gcloud alpha compute tpus queued-resources create "
	}
	id := cmp.Or(target.ID, "QUEUED_RESOURCE_ID")
	if strings.HasPrefix(id, "-") { // it would be taken for a flag
		id = target.Sibling(fleet.Requests, id).String()
	}
	lines := append([]string{start + quote(id)}, p.flags...)
	return note(omittedNote, p.omitted) + note(withheldNote, withheld) + strings.Join(lines, " \\\n  "), p.omitted
}

func (p *printer) value(name, value string) {
	p.omit(strings.Contains(value, "\x00"), "the value of --"+name) // no argument can hold a NUL
	if value != "" && !strings.Contains(value, "\x00") {
		p.flags = append(p.flags, "--"+name+"="+quote(value))
	}
}

func (p *printer) alphaValue(name, value string) {
	p.alpha = p.alpha || value != ""
	p.value(name, value)
}

func (p *printer) toggle(name string, on bool) {
	if on {
		p.flags = append(p.flags, "--"+name)
	}
}

func (p *printer) pairs(name string, entries map[string]string) {
	var items []string
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		items = append(items, key+"="+entries[key])
	}
	p.value(name, joinList(items))
}

// settings prints a flag whose keys are fixed, leaving out the empty ones.
func (p *printer) settings(name string, settings map[string]string) {
	maps.DeleteFunc(settings, func(_, value string) bool { return value == "" })
	p.pairs(name, settings)
}

func (p *printer) omit(used bool, what string) {
	if used && !slices.Contains(p.omitted, what) {
		p.omitted = append(p.omitted, what)
	}
}

// quote uses $'…' for what a clipboard, a terminal or a code fence would change.
func quote(value string) string {
	isControl := func(r rune) bool { return r <= unicode.MaxASCII && unicode.IsControl(r) && r != '\n' }
	if !strings.ContainsFunc(value, isControl) && !strings.Contains(value, codeFence) {
		return text.ShellWord(value)
	}
	var quoted strings.Builder
	for _, r := range value {
		switch at := strings.IndexRune("\n\r\t\\'", r); {
		case at >= 0:
			quoted.WriteString(`\` + `nrt\'`[at:at+1])
		case isControl(r) || r == '`' || r == '!':
			fmt.Fprintf(&quoted, `\x%02x`, r)
		default:
			quoted.WriteRune(r)
		}
	}
	return "$'" + quoted.String() + "'"
}

// flagDuration keeps fractions in seconds alone, because gcloud rounds them wrongly beside larger units.
func flagDuration(wire string) string {
	if length := text.ReadDuration(wire); length > 0 && length%time.Second == 0 {
		return text.ExactDuration(length)
	}
	return wire
}
