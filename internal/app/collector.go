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
)

func tuneCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	debug.SetGCPercent(firstGCPercent)
	runtime.AddCleanup(new([32]byte), func(percent int) { debug.SetGCPercent(percent) }, gcPercent)
}
