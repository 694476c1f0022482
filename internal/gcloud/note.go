package gcloud

import (
	"regexp"
	"strings"

	"tpuboard/internal/fleet"
	"tpuboard/internal/shell"
)

// The comments that Command puts before a create, and that Read reports.
const (
	omittedNote  = "Left out because gcloud cannot express it:"
	withheldNote = "Metadata withheld:"
)

var unsafeInNote = regexp.MustCompile(`[^\w .,:’-]`)

// note writes a comment with no shell syntax in it, since an interactive zsh runs a line that starts with # as a command.
func note(heading string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	return "# " + heading + " " + unsafeInNote.ReplaceAllString(strings.Join(items, ", "), "_") + "\n"
}

func isNote(comment string) bool {
	return strings.HasPrefix(comment, omittedNote) || strings.HasPrefix(comment, withheldNote)
}

func noteProblems(notes []shell.Note) fleet.Problems {
	var problems fleet.Problems
	for _, note := range notes {
		if note.IsComment {
			problems = append(problems, commentProblem(note.Text))
		} else {
			problems.Addf("", "%s", note.Text)
		}
	}
	return problems
}

func commentProblem(comment string) fleet.Problem {
	if keys, ok := strings.CutPrefix(comment, withheldNote); ok {
		return fleet.Problem{Field: fleet.FieldMetadata, Message: "The command was copied without its metadata. Ask the owner for the values of" + keys + "."}
	}
	return fleet.Problem{Message: "The command lacks what gcloud cannot express, so set these in the form:" + strings.TrimPrefix(comment, omittedNote) + "."}
}
