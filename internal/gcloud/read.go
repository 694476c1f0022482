// Package gcloud reads pasted commands and descriptions into specs, and prints a spec as a command.
// It runs nothing, and opens no file that a paste names.
package gcloud

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"tpuboard/internal/fleet"
	"tpuboard/internal/shell"
	"tpuboard/internal/text"
	"tpuboard/internal/tpuspec"
)

const (
	MaxPaste = 1 << 20

	maxRequests = 100
	maxProblems = 50
	maxMessage  = 400
)

type Options struct {
	// Project is used when the paste names none. When it is empty too, that is a problem.
	Project string
	Now     time.Time
}

// Request is a draft for a person to review.
type Request struct {
	Target   fleet.Name    // parts that could not be read are empty
	Spec     *tpuspec.Spec // never nil; inputs only, with one nodeSpec for a multislice
	Problems fleet.Problems
}

type Result struct {
	Requests []Request
	Problems fleet.Problems // about the paste as a whole
}

// reader gathers what one paste yields.
type reader struct {
	Result
	opts   Options
	gaps   *shell.Gaps // set once the script has been read
	seen   map[string]bool
	readAt map[int]int // how many creates were read at each line
	items  int         // documents, and the entries in them
	full   bool        // a limit was reached, so no more requests are added
}

// Read finds the requests in a paste. It returns at least one request or one problem.
func Read(text string, opts Options) Result {
	r := &reader{opts: opts, seen: map[string]bool{}, readAt: map[int]int{}}
	switch {
	case len(text) > MaxPaste:
		r.Problems.Addf("", "The paste is over the limit of 1 MiB. Paste only the part that creates the request.")
	case !utf8.ValidString(text) || strings.Contains(text, "\x00"):
		r.Problems.Addf("", "The paste is not UTF-8 text. Save it as UTF-8, or copy it from an editor.")
	default:
		r.read(text)
	}
	return r.Result
}

func (r *reader) read(text string) {
	paste := r.readScript(text)
	r.gaps = paste.Gaps
	for _, problem := range paste.Problems {
		r.Problems.Addf("", "%s", problem)
	}
	for _, document := range paste.Documents {
		r.readDocument(document)
	}
	if !r.full {
		r.reportMissed(text, paste.Documents)
	}
	if len(r.Requests) == 0 && len(r.Problems) == 0 {
		if createWords.MatchString(paste.Script) {
			r.Problems.Addf("", "The create in the paste is commented out or incomplete. Paste the whole command, with no # before it.")
		} else {
			r.Problems.Addf("", "The paste holds no request. Paste a gcloud compute tpus queued-resources create command, a curl call that creates one, or the output of describe.")
		}
	}
	r.reportLanguage(text)
	r.reportConflicts()
	r.Problems = cleanProblems(r.Problems, r.gaps)
}

// add keeps a request once, since a retry loop sends the same one many times. It fails for the first request over the limit.
func (r *reader) add(request Request, gaps *shell.Gaps) error {
	request.Problems = cleanProblems(request.Problems, gaps)
	spec, _ := json.Marshal(request.Spec) // the generated types always encode
	key := request.Target.String() + string(spec) + request.Problems.Error()
	switch {
	case r.seen[key] || r.full:
	case len(r.Requests) == maxRequests:
		r.full = true
		return fmt.Errorf("The paste holds more than %d requests, and only the first %[1]d were read. Paste the rest separately.", maxRequests)
	default:
		r.seen[key] = true
		r.Requests = append(r.Requests, request)
	}
	return nil
}

// reportConflicts reports different drafts with the same name, such as those from the two branches of an if.
func (r *reader) reportConflicts() {
	count := map[fleet.Name]int{}
	for _, request := range r.Requests {
		target := request.Target
		count[target]++
		if count[target] == 2 && target.ID != "" && target.Zone != "" {
			r.Problems.Addf("", "The paste asks for %s in %s in more than one way. Create only the draft that you mean.", target.ID, target.Zone)
		}
	}
}

// cleanProblems drops repeats, hides the marks of gaps, and limits the number and length of messages.
func cleanProblems(problems fleet.Problems, gaps *shell.Gaps) fleet.Problems {
	var kept fleet.Problems
	for _, problem := range problems {
		problem.Message = text.Shorten(gaps.Hide(problem.Message), maxMessage)
		if slices.Contains(kept, problem) {
			continue
		}
		if len(kept) == maxProblems {
			kept.Addf("", "There are more problems than these %d. Fix them and paste again.", maxProblems)
			break
		}
		kept = append(kept, problem)
	}
	return kept
}

// excerpt shortens pasted text for a message.
func excerpt(pasted string) string { return text.Shorten(pasted, 80) }
