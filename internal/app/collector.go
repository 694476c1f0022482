package app

import (
	"os"
	"runtime"
	"runtime/debug"
)

const (
	// gcPercent is below Go's default of 100 to save memory: most of the heap is the fleet, which is long-lived.
	gcPercent = 75
	// firstGCPercent puts the first collection off until the heap is about 32 MB. Below that, a start would collect a dozen times.
	firstGCPercent = 800
	// firstLimit holds the heap down if the end of that collection is noticed late, as it can be on a busy machine.
	firstLimit = 80 << 20
)

func tuneCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	debug.SetGCPercent(firstGCPercent)
	limit := debug.SetMemoryLimit(-1)
	debug.SetMemoryLimit(min(limit, firstLimit))
	runtime.AddCleanup(new([32]byte), func(limit int64) {
		debug.SetGCPercent(gcPercent)
		debug.SetMemoryLimit(limit)
	}, limit)
}
