package telemetry

import (
	"slices"
	"sync"
	"time"

	"tpuboard/internal/fleet"
)

// These are the reads that people may start in a minute. They leave room for the audit log, and one person leaves room for others.
const (
	readsOfProject = 9
	readsOfPerson  = 6
)

type allowance struct {
	mu    sync.Mutex
	reads []askedRead
}

type askedRead struct {
	project, person string
	at              time.Time
}

// take counts a read, or refuses it.
func (a *allowance) take(project, person string, now time.Time) *fleet.Error {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.reads = slices.DeleteFunc(a.reads, func(r askedRead) bool { return now.Sub(r.at) >= time.Minute })
	ofProject, ofPerson := 0, 0
	for _, r := range a.reads {
		if r.project == project {
			ofProject++
			if r.person == person {
				ofPerson++
			}
		}
	}
	if ofProject >= readsOfProject || ofPerson >= readsOfPerson {
		return tooManyReads(project)
	}
	a.reads = append(a.reads, askedRead{project, person, now})
	return nil
}

func tooManyReads(project string) *fleet.Error {
	return fleet.Errorf(fleet.RateLimit, "Everyone in %s shares a small number of log reads. Try again in a minute.", project)
}
