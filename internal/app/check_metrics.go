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

// checkMetrics never fails the check, as tpuboard works without them.
func (c *Check) checkMetrics(ctx context.Context, out io.Writer, metrics telemetry.Metrics, project string) {
	if !c.Scope().Reads(fleet.MetricsSource) {
		return
	}
	label := fleet.MetricsSource.Label()
	lacking, err := telemetry.CheckMetrics(ctx, metrics, project, c.Scope(), time.Now())
	if failure := fleet.AsError(err); failure != nil {
		verdict := map[bool]string{true: "off", false: "warn"}[failure.ShutsOut()]
		reportFailure(out, verdict, project, fleet.MetricsSource, failure, monitoring.Advise(failure, project))
		return
	}
	if len(lacking) > 0 {
		fmt.Fprintf(out, "note  %s: Google lists no metric of TensorCore use for %s [%s]\n", project, text.Listed(lacking), label)
	}
	fmt.Fprintf(out, "ok    %s: use can be read [%s]\n", project, label)
}
