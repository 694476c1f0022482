package actions

import (
	"strings"

	"tpuboard/internal/fleet"
)

// SourceRefusal says, with the fix, why nothing can be created through a source in a project. It is nil if something can.
func (r *Runner) SourceRefusal(source fleet.Source, project string) *fleet.Error {
	feeds := r.store.Feeds()
	switch {
	case !r.store.Scope().Reads(source):
		return unreadSource(source)
	case !feeds.Off(source, project):
		return nil
	}
	failure := feeds.Refusal(source, project)
	advice := fleet.Advice{Title: strings.TrimSuffix(failure.Message, ".")}
	if guide := r.opts.Guides[source]; guide != nil {
		advice = guide.Advise(failure, project, false)
	}
	fix := advice.Next
	if advice.Command != "" {
		fix += " Run: " + advice.Command
	}
	return fleet.Errorf(failure.Kind, "tpuboard cannot use %s in %s, and tries again every hour and at each start. %s. %s",
		source.InSentence(), project, advice.Title, fix)
}

func unreadSource(source fleet.Source) *fleet.Error {
	return fleet.Errorf(fleet.NotFound, "This server does not read %s. Add %s to its --source setting.", source.InSentence(), source)
}
