package app

import (
	"context"
	"sync"
	"time"
)

// startTelemetry starts what reads logs and metrics, as far as the settings name them.
func (d Dashboard) startTelemetry(ctx context.Context, workers *sync.WaitGroup, tick time.Duration) {
}
