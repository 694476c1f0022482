package query

import (
	"slices"
	"time"

	"tpuboard/internal/fleet"
)

const (
	// WaveShownFor is how long a large preemption stays news.
	WaveShownFor = time.Hour
	// waveLength is how far apart preemptions can be and still count as one.
	waveLength = 10 * time.Minute
	// A wave is large if it takes this many chips, or a fifth of what ran.
	largeWaveChips = 128
	largeWaveShare = 5
)

// Preemption is the end of a run, with the latest incarnation of its name.
type Preemption struct {
	fleet.Event
	Entry *fleet.Entry
}

// Wave is the preemptions of a few minutes.
type Wave struct {
	Time      time.Time // by when half of the chips had gone, so that a straggler does not make it look new
	Witnessed bool
	Chips     int
	Back      int            // the chips that run again
	Entries   []*fleet.Entry // largest first
	Zones     []string
}

// LatestLargeWave takes preemptions oldest first, and the chips that run now. It is nil if no wave is large.
func LatestLargeWave(preemptions []Preemption, running int) (latest *Wave) {
	for len(preemptions) > 0 {
		first, end := heaviestRun(preemptions)
		wave := newWave(preemptions[first:end])
		ran := running + wave.Chips - wave.Back
		if wave.Chips >= largeWaveChips || wave.Chips > 0 && wave.Chips*largeWaveShare >= ran {
			latest = wave
		}
		preemptions = preemptions[end:]
	}
	return latest
}

// heaviestRun bounds the preemptions of the waveLength that took the most chips, so that a stray one before a storm does not cut it in two.
func heaviestRun(preemptions []Preemption) (first, end int) {
	from, chips, most := 0, 0, -1
	for i, p := range preemptions {
		chips += p.Entry.Shape.Chips
		for ; p.Time.Sub(preemptions[from].Time) > waveLength; from++ {
			chips -= preemptions[from].Entry.Shape.Chips
		}
		if chips >= most {
			first, end, most = from, i+1, chips
		}
	}
	return first, end
}

func newWave(preemptions []Preemption) *Wave {
	wave, counted := &Wave{}, map[fleet.Name]bool{}
	for _, p := range preemptions {
		if counted[p.Name] {
			continue
		}
		e := p.Entry
		counted[p.Name], wave.Chips, wave.Entries = true, wave.Chips+e.Shape.Chips, append(wave.Entries, e)
		if !e.Deleted() && e.Phase() == fleet.Running {
			wave.Back += e.Shape.Chips
		}
		if !slices.Contains(wave.Zones, e.ShownZone()) {
			wave.Zones = append(wave.Zones, e.ShownZone())
		}
	}
	gone := 0
	for _, p := range preemptions {
		wave.Time, wave.Witnessed = p.Time, p.Witnessed
		gone += p.Entry.Shape.Chips
		if 2*gone >= wave.Chips {
			break
		}
	}
	slices.SortStableFunc(wave.Entries, func(a, b *fleet.Entry) int { return b.Shape.Chips - a.Shape.Chips })
	return wave
}
