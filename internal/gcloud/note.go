package gcloud

import (
	"regexp"
	"strings"

	"tpuboard/internal/fleet"
)

// The comments that Command puts before a create, and that Read reports.
const (
	omittedNote  = "Left out because gcloud cannot express it:"
	withheldNote = "Metadata withheld:"
)

var unsafeInNote = regexp.MustCompile(`[^\w .,-]`)

// note writes a comment with no shell syntax in it, since an interactive zsh does not know comments.
func note(heading string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	return "# " + heading + " " + unsafeInNote.ReplaceAllString(strings.Join(items, ", "), "_") + "\n"
}

func isNote(comment string) bool {
	return strings.HasPrefix(comment, omittedNote) || strings.HasPrefix(comment, withheldNote)
}

func noteProblem(comment string) fleet.Problem {
	if keys, ok := strings.CutPrefix(comment, withheldNote); ok {
		return fleet.Problem{Field: fleet.FieldMetadata, Message: "The command was copied without its metadata. Ask the owner for the values of" + keys + "."}
	}
	return fleet.Problem{Message: "The command lacks what gcloud cannot express, so set these in the form:" + strings.TrimPrefix(comment, omittedNote) + "."}
}
