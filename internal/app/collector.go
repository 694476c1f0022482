package app

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// gcPercent is below Go's default of 100 to save memory: most of the heap is the fleet, which is long-lived.
	gcPercent = 75
	// firstGCPercent puts the first collection off until the heap is about 32 MB. Below that, a start would collect a dozen times.
	firstGCPercent = 800
	// softLimit makes Go collect sooner during a burst of work. The binary and SQLite take about 85 MB more.
	softLimit = 105 << 20
)

func tuneCollector() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	debug.SetGCPercent(firstGCPercent)
	debug.SetMemoryLimit(softLimit)
	retuneAfterCollection()
}

func retuneAfterCollection() {
	runtime.AddCleanup(new([32]byte), func(struct{}) {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		debug.SetGCPercent(gcPercent)
		debug.SetMemoryLimit(limitFor(live[0].Value.Uint64()))
		retuneAfterCollection()
	}, struct{}{})
}

// limitFor lifts the limit for a fleet that nearly fills it, which would otherwise be collected without a break.
func limitFor(liveBytes uint64) int64 {
	if liveBytes > softLimit*3/4 {
		return math.MaxInt64
	}
	return softLimit
}
