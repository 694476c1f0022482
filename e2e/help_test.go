package e2e

import (
	"net/http"
	"testing"
)

func TestHelpServesTheManualWithItsLinksAndFiles(t *testing.T) {
	w := newWorld(t)
	w.start()
	w.wantAt("/help", `article a[href="/help/get-chips"]`, `article a[href="/help/example-config.yaml"]`)
	w.wantAt("/help/keep-running", "h2#auto-requeue", "article table", `a[href="/help/idle#leases"]`, `a[href="#race-again"]`)
	contains(t, w.body("/help/example-config.yaml"), "project: [my-lab")
	for path, status := range map[string]int{
		"/help/wall.png": http.StatusOK, "/help/nothing": http.StatusNotFound, "/help/docs.go": http.StatusNotFound, "/help/contributing%2Farchitecture": http.StatusNotFound,
	} {
		equal(t, w.status(path), status)
	}
}
