package app

import (
	"log/slog"

	"tpuboard/client/tpu"
	"tpuboard/internal/actions"
	"tpuboard/internal/fleet"
	"tpuboard/internal/poller"
	"tpuboard/internal/tpuspec"
	"tpuboard/store"
)

// source is one of Google's APIs, with every part that the rest of tpuboard needs of it.
type source struct {
	reader poller.Reader
	actor  actions.Source
	guide  fleet.Guide
}

type sources map[fleet.Source]source

// sourcesOf lists every source. A new source is wired in here and nowhere else.
func sourcesOf(google *tpu.Client) sources {
	return sources{
		fleet.TPUSource: {google, actions.Source{Driver: google, Specs: tpuspec.Specs{API: google.API()}}, tpu.Guide{}},
	}
}

func (all sources) pollers(db *store.Store, log *slog.Logger) map[fleet.Source]*poller.Poller {
	pollers := map[fleet.Source]*poller.Poller{}
	for name, source := range all {
		pollers[name] = poller.New(name, source.reader, db, log)
	}
	return pollers
}

func (all sources) actors() map[fleet.Source]actions.Source {
	actors := map[fleet.Source]actions.Source{}
	for name, source := range all {
		actors[name] = source.actor
	}
	return actors
}

func (all sources) guides() fleet.Guides {
	guides := fleet.Guides{}
	for name, source := range all {
		guides[name] = source.guide
	}
	return guides
}
