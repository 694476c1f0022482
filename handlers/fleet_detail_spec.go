package handlers

import (
	"sync"
	"time"
	"weak"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/fleet"
	"tpuboard/internal/tpuspec"
	"tpuboard/views"
)

// specCache keeps the little that the details show of a resource's documents, so that a stream need not read them again.
type specCache struct {
	mu    sync.Mutex
	specs map[specKey]shownSpec
}

const specCacheSize = 512

type specKey struct {
	resource int64
	withheld bool
	// A live resource gets a new entry whenever it or a member changes. A deleted one no longer changes.
	entry   weak.Pointer[fleet.Entry]
	deleted time.Time
}

type shownSpec struct {
	spec views.NodeSpec
	gaps []string
}

func (cache *specCache) get(key specKey) (shownSpec, bool) {
	cache.mu.Lock()
	defer cache.mu.Unlock()
	shown, found := cache.specs[key]
	return shown, found
}

func (cache *specCache) put(key specKey, shown shownSpec) {
	cache.mu.Lock()
	defer cache.mu.Unlock()
	if cache.specs == nil || len(cache.specs) >= specCacheSize {
		cache.specs = map[specKey]shownSpec{}
	}
	cache.specs[key] = shown
}

func (s *Server) addSpec(c echo.Context, d *views.Detail) (err error) {
	key := specKey{resource: d.Entry.Key, withheld: d.Withheld, deleted: d.Entry.DeletedAt}
	if !d.Entry.Deleted() {
		key.entry = weak.Make(d.Entry)
	}
	shown, found := s.specs.get(key)
	if !found {
		if shown.spec, shown.gaps, err = s.readSpec(c, *d); err != nil {
			return err
		}
		shown.spec.Metadata = nil // large, and only its own part shows it
		s.specs.put(key, shown)
	}
	d.Spec, d.Gaps = shown.spec, shown.gaps
	return nil
}

// readSpec also returns what the most complete spec seen of a request may still lack.
func (s *Server) readSpec(c echo.Context, d views.Detail) (views.NodeSpec, []string, error) {
	document, err := s.document(c, d)
	if err == nil && d.Entry.InCompute() {
		return views.ComputeSpecOf(document), nil, nil
	}
	if err != nil || !d.Name.IsRequest() {
		return views.NodeSpecOf(d.Name, document, views.KeptFields{}), nil, err
	}
	copied, spec, err := s.fullestSpec(c, d.Entry)
	if err != nil {
		return views.NodeSpec{}, nil, err
	}
	node := tpuspec.FirstNode(spec)
	if d.Withheld {
		for key := range node.Metadata {
			node.Metadata[key] = tpuspec.Withheld
		}
	}
	kept := views.KeptFields{Labels: node.Labels, Metadata: node.Metadata, Workload: tpuspec.WorkloadType(spec)}
	return views.NodeSpecOf(d.Name, document, kept), copied.Gaps, nil
}
