package store

import (
	"context"
	"slices"
	"time"

	"tpuboard/internal/fleet"
)

// runningStages are those of fleet.Running, for SQL.
const runningStages = `('up', 'restarting', 'repairing')`

// Runs lists the ended runs of an incarnation, latest first. A member's hardware is counted with what it is part of.
func (s *Store) Runs(ctx context.Context, r *fleet.Resource) ([]fleet.Run, error) {
	if !r.Standalone() {
		return nil, nil
	}
	records, err := loadRecords(ctx, s.reader, []int64{r.Key})
	if err != nil {
		return nil, err
	}
	record := records[r.Key]
	life := fleet.Life{Entry: s.entryOf(r), Past: record.present, Handovers: record.handovers}
	stays := record.present.Runs()
	for _, ended := range slices.Backward(record.ended) {
		stays, life.Resizes = append(ended.Runs(), stays...), slices.Concat(ended.Resizes, life.Resizes)
	}
	var runs []fleet.Run
	for _, run := range slices.Backward(stays) {
		if !run.Open {
			runs = append(runs, fleet.Run{
				Name: r.Name, Shape: life.ShapeAt(run.End.Add(-time.Nanosecond)), Tier: r.Tier, Owner: life.OwnerAt(run.End.Add(-time.Nanosecond)), Cause: run.EndCause,
				Began: run.Start, Ended: fleet.Later(run.End, run.Start), BeganWitnessed: run.BeganWitnessed, EndedWitnessed: run.EndedWitnessed,
			})
		}
	}
	return runs, nil
}
