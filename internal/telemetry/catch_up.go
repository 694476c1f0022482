package telemetry

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"tpuboard/internal/fleet"
)

// CatchUp does at once what the two would do in their first minute. It keeps to no pace of calls, so it is for the simulator alone.
func CatchUp(ctx context.Context, finder *HostFinder, use *UseReader) error {
	var projects errgroup.Group
	for _, project := range use.Store.Scope().Projects {
		projects.Go(func() error {
			if err := finder.in(project).findAll(ctx); err != nil {
				return err
			}
			began := use.Store.Now()
			_, err := use.Read(ctx, project)
			use.schedule().record(ctx, project, began, err)
			return err
		})
	}
	return projects.Wait()
}

func (p *projectHosts) findAll(ctx context.Context) error {
	p.trustsLogs = p.Store.Scope().Reads(fleet.LogsSource)
	errSurvey := p.surveyNames(ctx)
	errNames := p.askForNames(ctx, p.naming.queue)
	open, _, err := p.surveyIDs(ctx, p.Store.Now())
	if err := errors.Join(errSurvey, errNames, err); err != nil || len(open) == 0 {
		return err
	}
	return p.tie(ctx, open, p.Store.Now())
}
