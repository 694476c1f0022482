package store

import (
	"context"
	"sync"
)

// projectLoops has every call of EachProject that is under way.
type projectLoops struct {
	mu  sync.Mutex
	all map[*projectLoop]bool
}

type projectLoop struct {
	// launch starts the work in a project, and returns what ends it and waits for it.
	launch  func(project string) (stop func())
	running map[string]func()
}

// EachProject runs work in every watched project, each on its own, until ctx ends. The work's context
// also ends when its project leaves or the zones change, and new work then starts wherever it is due.
func (s *Store) EachProject(ctx context.Context, work func(ctx context.Context, project string)) {
	var workers sync.WaitGroup
	loop := &projectLoop{running: map[string]func(){}, launch: func(project string) func() {
		ctx, cancel := context.WithCancel(ctx)
		done := make(chan struct{})
		workers.Go(func() {
			defer close(done)
			defer cancel()
			work(ctx, project)
		})
		return func() {
			cancel()
			<-done
		}
	}}
	loops := &s.loops
	loops.mu.Lock()
	loops.all[loop] = true
	loops.start(s.Scope().Projects)
	loops.mu.Unlock()

	<-ctx.Done()
	loops.mu.Lock()
	delete(loops.all, loop)
	loops.mu.Unlock()
	workers.Wait()
}

// start and stop need the lock.
func (l *projectLoops) start(projects []string) {
	for loop := range l.all {
		for _, project := range projects {
			if loop.running[project] == nil {
				loop.running[project] = loop.launch(project)
			}
		}
	}
}

func (l *projectLoops) stop(projects []string) {
	var stopping sync.WaitGroup
	for loop := range l.all {
		for _, project := range projects {
			if stop := loop.running[project]; stop != nil {
				stopping.Go(stop)
				delete(loop.running, project)
			}
		}
	}
	stopping.Wait()
}
