package fleet

import "time"

// These sources hold no TPUs, but tell about them. Their outages make nothing else stale.
const (
	LogsSource    Source = "logs"    // Cloud Logging: who made what, and how startup scripts ran
	MetricsSource Source = "metrics" // Cloud Monitoring: whether chips are in use
)

func TelemetrySources() []Source { return []Source{LogsSource, MetricsSource} }

// TelemetryFeed is how the reading of logs or metrics is going in one project. Its Zone is AllZones.
type TelemetryFeed struct {
	Feed
	// FreshUntil is when the last good read turns stale.
	FreshUntil time.Time
}

// Off reports an API that has never let tpuboard read the project.
func (f TelemetryFeed) Off() bool { return f.LastSuccess.IsZero() && f.Error.ShutsOut() }

// Loading reports that no read has ended yet.
func (f TelemetryFeed) Loading() bool { return f.LastSuccess.IsZero() && f.Error == nil }

func (f TelemetryFeed) Stale(now time.Time) bool { return f.Error != nil || now.After(f.FreshUntil) }

// TelemetryOf returns false for a source that the settings leave out.
func (f Feeds) TelemetryOf(source Source, project string) (feed TelemetryFeed, read bool) {
	feed, read = f.Telemetry[Place{source, project, AllZones}]
	return feed, read
}
