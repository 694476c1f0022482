package apireport

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tpuboard/internal/tpuspec"
)

func TestTheDocumentedWordsAreThoseOfTheDiscoveryDocuments(t *testing.T) {
	dir, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "google.golang.org/api").Output()
	if err != nil {
		t.Fatal(err)
	}
	for _, api := range []tpuspec.API{tpuspec.V2, tpuspec.V2Alpha1} {
		text, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "tpu", string(api), "tpu-api.json"))
		if err != nil {
			t.Fatal(err)
		}
		var discovery struct {
			Schemas map[string]struct {
				Properties map[string]struct{ Enum []string }
			}
		}
		if err := json.Unmarshal(text, &discovery); err != nil {
			t.Fatal(err)
		}
		for path, words := range documentedWords() {
			schema, name, _ := strings.Cut(path, ".")
			if want := discovery.Schemas[schema].Properties[name].Enum; !slices.Equal(words, want) {
				t.Errorf("%s %s has %v, want %v", api, path, want, words)
			}
		}
	}
}
