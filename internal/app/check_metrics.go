package app

import (
	"context"
	"fmt"
	"io"
	"time"

	"tpuboard/client/monitoring"
	"tpuboard/internal/fleet"
	"tpuboard/internal/telemetry"
	"tpuboard/internal/text"
)

// checkMetrics reports whether use is asked for and cannot be read. That does not fail the check, as tpuboard works without it.
func (c *Check) checkMetrics(ctx context.Context, out io.Writer, metrics telemetry.Metrics, project string) (unread bool) {
	if !c.Scope().Reads(fleet.MetricsSource) {
		return false
	}
	label := fleet.MetricsSource.Label()
	lacking, err := telemetry.CheckMetrics(ctx, metrics, project, c.Scope(), time.Now())
	if failure := fleet.AsError(err); failure != nil {
		verdict := map[bool]string{true: "off", false: "warn"}[failure.ShutsOut()]
		reportFailure(out, verdict, project, fleet.MetricsSource, failure, monitoring.Advise(failure, project))
		return true
	}
	if len(lacking) > 0 {
		fmt.Fprintf(out, "note  %s: Google lists no metric of TensorCore use for %s [%s]\n", project, text.Listed(lacking), label)
	}
	fmt.Fprintf(out, "ok    %s: use can be read [%s]\n", project, label)
	return false
}
