package autopilot_test

import (
	"runtime/debug"
	"testing"
)

func TestMain(m *testing.M) {
	// The heap is small, so by default the collector would run many times a second.
	debug.SetGCPercent(400)
	m.Run()
}
