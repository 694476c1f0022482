package gcloud

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestSharedSamples(t *testing.T) {
	pastes, err := filepath.Glob("../../../shared/samples/paste/*.txt")
	if err != nil || len(pastes) == 0 {
		t.Skip("the shared samples are not here")
	}
	for _, path := range pastes {
		t.Run(filepath.Base(path), func(t *testing.T) {
			var want struct {
				Requests []struct {
					Target string
					Spec   json.RawMessage
				}
				Problems []string
			}
			if err := json.Unmarshal([]byte(readFile(t, strings.TrimSuffix(path, ".txt")+".json")), &want); err != nil {
				t.Fatal(err)
			}
			got := Read(readFile(t, path), Options{Project: "demo-project", Now: now()})
			if want.Problems != nil {
				wantProblems(t, got, want.Problems...)
				return
			}
			wantClean(t, got, len(want.Requests))
			for i, request := range want.Requests {
				if target := got.Requests[i].Target.String(); target != request.Target {
					t.Errorf("target = %s, want %s", target, request.Target)
				}
				wantSpec(t, got.Requests[i].Spec, string(request.Spec))
			}
		})
	}
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
