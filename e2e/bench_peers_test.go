//go:build bench

package e2e

import (
	"bytes"
	"io"
	"net/http"
	"os/exec"
	"sync"
	"time"
)

// floor pulls every list at once, and looks at no more of a page than the token at its end.
func (b bench) floor() time.Duration {
	began := time.Now()
	var lists sync.WaitGroup
	for _, project := range b.projects {
		for _, collection := range []string{"queuedResources", "nodes"} {
			lists.Go(func() {
				for token, more := []byte{}, true; more; {
					response, err := http.Get(b.cloud.url + "/v2alpha1/projects/" + project + "/locations/-/" + collection + "?pageSize=1000&pageToken=" + string(token))
					if err != nil || response.StatusCode != http.StatusOK {
						b.t.Errorf("a list failed: %v", err)
						return
					}
					body, _ := io.ReadAll(response.Body)
					response.Body.Close()
					_, token, more = bytes.Cut(body[max(len(body)-1000, 0):], []byte(`"nextPageToken":"`))
					token, _, _ = bytes.Cut(token, []byte(`"`))
				}
			})
		}
	}
	lists.Wait()
	return time.Since(began)
}

// gcloudSweep is zero where there is no gcloud. The median leaves out a first run that compiles its Python.
func (b bench) gcloudSweep() time.Duration {
	if _, err := exec.LookPath("gcloud"); err != nil {
		return 0
	}
	return medianOf(3, func() time.Duration {
		var lists []*exec.Cmd
		for _, project := range b.projects {
			for _, group := range []string{"queued-resources", "tpu-vm"} {
				lists = append(lists, localGcloud(b.t, b.cloud.url, group+" list --zone=- --format=json --project="+project))
			}
		}
		began := time.Now()
		for _, list := range lists {
			must(b.t, list.Start())
		}
		for _, list := range lists {
			must(b.t, list.Wait())
		}
		return time.Since(began)
	})
}
