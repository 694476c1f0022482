package fleet

import "tpuboard/internal/text"

// Advice says what happened and what to do next.
type Advice struct {
	Title   string
	Next    string
	Command string // a command that fixes it, where there is one
}

// Guide explains one source to people.
type Guide interface {
	// Advise says how to fix a failure. reading is true if a read failed, which needs a lesser role than a change.
	Advise(failure *Error, project string, reading bool) Advice
	// Explain says what one of Google's words for a state, a health or a symptom means. It is empty where there is nothing to say.
	Explain(word string) string
	// SSH returns the command that opens a shell on a worker, and the one that does so through a tunnel.
	SSH(machine *Resource, worker int) (direct, tunnel string)
}

type Guides map[Source]Guide

// Advise is for the failure of a resource, or of a change to it.
func (g Guides) Advise(failure *Error, name Name) Advice {
	return g[name.Source()].Advise(failure, name.Project, false)
}

// AdviseRead is for a feed that has an error.
func (g Guides) AdviseRead(feed Feed) Advice {
	return g[feed.Source].Advise(feed.Error, feed.Project, true)
}

// Brief names the failure in a few words, to fit a table cell.
func (e *Error) Brief() string {
	switch {
	case e.Subkind == AddressQuota:
		return "No external IPs"
	case e.Subkind == GoogleInternal:
		return "Internal error"
	case e.Subkind == DeadlinePassed:
		return "Deadline passed"
	case e.Subkind == NoQueue:
		return "No allocation"
	case e.Kind == Stockout:
		return "No capacity"
	case e.Kind == Quota:
		return "Out of quota"
	case e.Kind == Other, e.Kind == Unavailable:
		return "Error at Google"
	}
	return text.Sentence(string(e.Kind))
}

// WaitBrief is Brief for the reason why something still waits.
func (e *Error) WaitBrief() string {
	switch e.Kind {
	case Stockout:
		return "Waiting for capacity"
	case Quota:
		return "Waiting for quota"
	}
	return "Google keeps trying"
}

// GrantCommand gives a member a role in a project.
func GrantCommand(project, member, role string) string {
	return text.ShellLine("gcloud", "projects", "add-iam-policy-binding", project, "--member="+member, "--role="+role)
}
