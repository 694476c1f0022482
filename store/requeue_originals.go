package store

import (
	"context"

	"tpuboard/internal/fleet"
)

// addOriginal gives a requeue the resource that it replaces, whose owner the chips count for meanwhile.
func addOriginal(ctx context.Context, q querier, action *fleet.Action) error {
	if action.Verb != fleet.Requeue {
		return nil
	}
	row, err := findOne(ctx, q, scanRow, selectIncarnation, prefixOf(action.Target), action.Target.ID, at(action.CreateTime))
	if err != nil {
		return IgnoreNotFound(err)
	}
	action.Original = row.Resource
	return nil
}
