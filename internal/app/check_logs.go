package app

import (
	"context"
	"fmt"
	"io"
	"time"

	"tpuboard/client/logging"
	"tpuboard/internal/fleet"
	"tpuboard/internal/telemetry"
)

// checkLogs never fails the check, as tpuboard works without them.
func (c *Check) checkLogs(ctx context.Context, out io.Writer, logs *logging.Client, project string) {
	if !c.Scope().Reads(fleet.LogsSource) {
		return
	}
	failure := fleet.AsError(telemetry.CheckAudit(ctx, logs, project, time.Now()))
	if failure == nil {
		fmt.Fprintf(out, "ok    %s: creators can be read [%s]\n", project, fleet.LogsSource.Label())
		return
	}
	verdict := map[bool]string{true: "off", false: "warn"}[failure.ShutsOut()]
	reportFailure(out, verdict, project, fleet.LogsSource, failure, logging.Advise(failure, project))
}
