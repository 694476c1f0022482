//go:build bench

package e2e

import (
	"fmt"
	"net/http"
	"time"
)

const (
	allSources = "--source=tpu,compute,logs,metrics"
	// Half of the reference fleet's projects run a little more than the workers that the targets are set for.
	meteredProjects, reportingWorkers = benchProjects / 2, 5000
)

func (b bench) meterHalf() {
	for _, project := range b.projects[meteredProjects:] {
		off := fmt.Sprintf(`{"project": %q, "api": "monitoring", "access": "off"}`, project)
		equal(b.t, b.cloud.do(http.MethodPost, "/control/access", off).status, http.StatusOK)
	}
}

// workersWithUse counts the workers of everything whose use is known.
func (l busyLab) workersWithUse() (workers int) {
	for cursor, more := "", true; more; more = cursor != "" {
		page := get[list[item]](l.server.site, "/fleet?use=idle,busy&limit=500&cursor="+cursor)
		for _, item := range page.Items {
			workers += *item.Workers
		}
		cursor = page.Next
	}
	return workers
}

// awaitUse returns how long a new install takes to tie its workers and read their last day, and the slowest fleet page meanwhile.
func (l busyLab) awaitUse() (took, slowestPage time.Duration) {
	began := time.Now()
	for l.workersWithUse() < reportingWorkers {
		if time.Since(began) > 5*time.Minute {
			l.t.Fatalf("only %d workers report", l.workersWithUse())
		}
		slowestPage = max(slowestPage, l.pagesUntil(time.After(5*time.Second)).worst)
	}
	return time.Since(began), slowestPage
}
