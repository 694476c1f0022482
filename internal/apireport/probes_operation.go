package apireport

import (
	"tpuboard/client/tpu"
	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

func verbs(s *sample, t *tally) {
	for _, o := range s.operations {
		if o.Metadata.Verb == "" {
			t.countWords()
		} else {
			t.countWords(printable(o.Metadata.Verb, camelWord))
		}
	}
}

func explicitNotDone(s *sample, t *tally) {
	for _, o := range s.operations {
		if o.pending() {
			t.count(o.Done != nil)
		}
	}
}

func createStillPending(s *sample, t *tally) {
	latest := map[fleet.Name]operation{}
	for _, o := range s.operations {
		target, err := fleet.ParseName(o.Metadata.Target)
		target.Project = "" // it may be a number
		// An id that was used before has the creates of its earlier requests too.
		newer := !text.ReadTime(o.Metadata.CreateTime).Before(text.ReadTime(latest[target].Metadata.CreateTime))
		if err == nil && o.Metadata.Verb == "create" && newer {
			latest[target] = o
		}
	}
	for _, r := range s.requests {
		target := r.name
		target.Project = ""
		if o, found := latest[target]; found && r.facts.State.Word == "ACTIVE" {
			t.count(o.pending())
		}
	}
}

func operationFailures(s *sample, t *tally) {
	for _, o := range s.operations {
		switch {
		case o.pending():
		case o.Error == nil:
			t.countWords()
		default:
			t.countWords(codeAndClass(o.Error, tpu.ClassifyStatus(o.Error)))
		}
	}
}
