package logging

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

// VM is one stretch of one VM's log. It is found by its id if it has one, and otherwise by its name and zone.
type VM struct {
	Zone, Name, ID string
	Since, Until   time.Time // Until may be zero
}

func (vm VM) key() string {
	if vm.ID != "" {
		return vm.ID
	}
	return vm.Zone + "/" + vm.Name
}

func (vm VM) covers(e Entry) bool {
	return !e.Timestamp.Before(vm.Since) && (vm.Until.IsZero() || !e.Timestamp.After(vm.Until))
}

const (
	// urgentPages is how much of a read of outcomes goes ahead of other readers. The rest takes turns with them.
	urgentPages = 2
	// mostPages stops a read that a script floods with imitations.
	mostPages = 60
)

// ScriptOutcomes reads the runner's own lines and no output. A VM with none has an outcome without a state.
func (c *Client) ScriptOutcomes(ctx context.Context, project string, vms []VM) ([]fleet.ScriptOutcome, error) {
	boots, pages := make([]boot, len(vms)), 0
	for first := 0; first < len(vms); {
		filter, count := selectVMs(vms[first:])
		index := map[string]int{}
		for i := first; i < first+count; i++ {
			index[vms[i].key()] = i
		}
		query := Query{Project: project, NewestFirst: true,
			Filter: And(inRunnerLogs(project), filter, says(startLine, noScriptLine, endLine, resultLine, returnCodeLine))}
		for token := ""; slices.ContainsFunc(boots[first:first+count], func(b boot) bool { return !b.started }); {
			if pages++; pages > mostPages {
				return nil, fleet.Errorf(fleet.Other, "The workers' logs are too long to search.")
			}
			query.Urgent = pages <= urgentPages
			page, err := c.Page(ctx, query, token)
			if err != nil {
				return nil, err
			}
			for _, e := range page.Entries {
				record := recordOf(e)
				for _, key := range []string{record.ID, record.Zone + "/" + record.Name} {
					if i, wanted := index[key]; wanted && vms[i].covers(e) {
						boots[i].add(e)
					}
				}
			}
			if token = page.Next; token == "" {
				break
			}
		}
		first += count
	}
	outcomes := make([]fleet.ScriptOutcome, len(vms))
	for i := range boots {
		outcomes[i] = boots[i].result()
	}
	return outcomes, nil
}

// selectVMs matches as many of the VMs, from the first, as one filter can.
func selectVMs(vms []VM) (filter string, count int) {
	var ids, stems, terms []string
	since := vms[0].Since
	for ; count < len(vms) && len(ids)+len(stems) < 2*valuesPerFilter; count++ {
		vm := vms[count]
		if stem := fleet.HostStem(vm.Name); vm.ID != "" {
			ids = append(ids, vm.ID)
		} else if !slices.Contains(stems, stem) {
			stems = append(stems, stem)
		}
		if vm.Since.Before(since) {
			since = vm.Since
		}
	}
	if len(ids) > 0 {
		terms = append(terms, Is(hostIDField, ids...))
	}
	if len(stems) > 0 {
		terms = append(terms, Has(hostNameField, stems...))
	}
	return And(Or(terms...), Since(since)), count
}

const (
	lastLines     = 100
	lastLinePages = 4
	longestLine   = 2000 // characters
)

// LastLines reads the end of a VM's log, oldest first. It is whole if it goes back to the latest boot.
func (c *Client) LastLines(ctx context.Context, project string, vm VM) (lines []fleet.LogLine, whole bool, err error) {
	terms := []string{inRunnerLogs(project), Is(hostIDField, vm.ID), Since(vm.Since)}
	if vm.ID == "" {
		terms[1] = And(Is(hostNameField, vm.Name), Has("resource.labels.zone", vm.Zone))
	}
	if !vm.Until.IsZero() {
		terms = append(terms, Until(vm.Until))
	}
	query := Query{Project: project, Filter: And(terms...), NewestFirst: true, PageSize: lastLines, Urgent: true}
	var page Page
	for range lastLinePages {
		if page, err = c.Page(ctx, query, page.Next); err != nil {
			return nil, false, err
		}
		for _, e := range page.Entries {
			if !whole && len(lines) < lastLines {
				lines, whole = append(lines, fleet.LogLine{Time: e.Timestamp, Text: printable(lineOf(e))}), isStart.MatchString(lineOf(e))
			}
		}
		if whole || len(lines) == lastLines || page.Next == "" {
			break
		}
	}
	if len(lines) == 0 && page.Next != "" {
		return nil, false, fleet.Errorf(fleet.Unavailable, "Google has searched for a while, and has found no lines so far.")
	}
	slices.Reverse(lines)
	return lines, whole, nil
}

// unprintable matches a terminal's escape sequences, control characters but the tab and the line end, and marks that reorder text.
var unprintable = regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f\x{202a}-\x{202e}\x{2066}-\x{2069}]`)

func printable(line string) string {
	line = outputPrefix.ReplaceAllString(line, "")
	line = line[strings.LastIndexByte(line, '\r')+1:] // a progress bar's last state
	return text.Shorten(unprintable.ReplaceAllString(line, ""), longestLine)
}
