package app

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// leastLimit spares a start the dozens of collections that a small heap would take.
	leastLimit = 80 << 20
	// mostPercent keeps a small fleet well below that.
	mostPercent = 400
	// burstLimit makes Go collect sooner during a burst of work. The binary and SQLite take about 85 MB more.
	burstLimit = 100 << 20
	// runtimeOverhead is about what Go needs for itself.
	runtimeOverhead = 10 << 20
)

// tuneCollector lets Go hold one and a half times the heap that is in use, where by default it holds over twice as much.
// Most of the heap is the fleet, which is long-lived. Unlike a percentage, a limit also makes Go give memory back after a burst.
func tuneCollector() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	debug.SetMemoryLimit(leastLimit)
	debug.SetGCPercent(mostPercent)
	moveLimitAfterCollection()
}

func moveLimitAfterCollection() {
	runtime.AddCleanup(new([32]byte), func(struct{}) {
		inUse := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
		metrics.Read(inUse)
		debug.SetMemoryLimit(limitFor(int64(inUse[0].Value.Uint64()), int64(inUse[1].Value.Uint64())))
		moveLimitAfterCollection()
	}, struct{}{})
}

// limitFor lifts burstLimit for a fleet that nearly fills it, which would otherwise be collected without a break.
func limitFor(heap, stacks int64) int64 {
	limit := max(leastLimit, heap*3/2+stacks+runtimeOverhead)
	if heap+stacks > burstLimit*4/5 {
		return limit
	}
	return min(limit, burstLimit)
}
