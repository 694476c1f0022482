package monitoring

import (
	"hash/fnv"
	"math"

	"tpuboard/internal/sim/history"
)

const (
	samplePeriod = 60 // seconds
	chipMemory   = 32 << 30
)

// wave is a day of minutes, each a factor near 1: slow swells, and a dip at each checkpoint.
var wave = func() (factors [1440]float64) {
	for i := range factors {
		turn := 2 * math.Pi * float64(i) / float64(len(factors))
		factors[i] = 1 + 0.09*math.Sin(3*turn) + 0.05*math.Sin(7*turn+1) + 0.03*math.Sin(23*turn+2)
		if i%288 < 12 {
			factors[i] *= 0.75
		}
	}
	return factors
}()

// newest is the time of the latest sample that can be read.
func (c *Call) newest() int64 { return c.Now.Add(-c.Quirks.Late).Unix() }

func sampleAfter(t int64) int64 { return (t/samplePeriod + 1) * samplePeriod }

// samples yields, oldest first, the samples after one time and up to another.
func (s *source) samples(after, until int64, yield func(at int64, value float64)) {
	if happened := s.interruption().At; s.metric.measure == interruptions && !happened.IsZero() {
		if at := sampleAfter(happened.Unix() - 1); at > after && at <= until {
			yield(at, 1)
		}
		return
	}
	phase, scale := s.character()
	for i := range s.stretches {
		stretch := &s.stretches[i]
		if stretch.Percent == 0 && s.metric.measure.needsRuntime() && !s.call.Quirks.IdleDutyCycle {
			continue
		}
		for at := sampleAfter(max(after, stretch.From)); at <= min(until, stretch.Until); at += samplePeriod {
			percent := min(100, stretch.Percent*scale*wave[(at/samplePeriod+phase)%int64(len(wave))])
			value := s.value(stretch, at, percent)
			if s.metric.integer {
				value = math.Ceil(value)
			}
			yield(at, value)
		}
	}
}

// character gives the workers of a slice one rhythm, and each chip a level a little apart from the others'.
func (s *source) character() (phase int64, scale float64) {
	h := fnv.New32a()
	_, _ = h.Write([]byte(s.machine.Name)) // A hash never fails.
	return int64(h.Sum32()), 0.97 + float64(history.Mix(s.machine.InstanceID(s.worker), uint64(s.part))%600)/10_000
}

func (s *source) value(stretch *history.Stretch, at int64, percent float64) float64 {
	switch q := &s.call.Quirks; s.metric.measure {
	case tensorCore:
		return percent
	case bandwidth:
		return percent * 0.6
	case dutyCycle:
		return min(100, percent*1.15)
	case chipMemoryUsed:
		return chipMemory * stretch.Percent / 110
	case chipMemoryTotal:
		return chipMemory
	case idleDuration:
		if percent == 0 && q.IdleDuration != "zero" {
			return float64(at - stretch.LastBusy)
		}
	case scheduledChips:
		return float64(s.machine.Chips)
	case activeChips:
		if percent > 0 || q.AlwaysActive {
			return float64(s.machine.Chips)
		}
	case hostMemory:
		return (4 + percent) * (1 << 30)
	case cpuPercent:
		return 1 + percent/4
	case cpuFraction:
		return (1 + percent/4) / 100
	case uptime:
		return float64(at - stretch.Boot)
	}
	return 0
}
