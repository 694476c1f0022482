package e2e

import (
	"encoding/csv"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// These compare today's output with what the release gave. Additions pass, and anything else fails.

func testdata(t *testing.T, file string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", file))
	must(t, err)
	return string(content)
}

func testdataLines(t *testing.T, file string) []string {
	t.Helper()
	return strings.Split(strings.TrimSpace(testdata(t, file)), "\n")
}

// keepsLines wants each line of the file among those given.
func keepsLines(t *testing.T, file string, got []string, releasedAndToday ...string) {
	t.Helper()
	for _, line := range testdataLines(t, file) {
		if !slices.Contains(got, strings.NewReplacer(releasedAndToday...).Replace(line)) {
			t.Errorf("%s: no longer true: %s", file, line)
		}
	}
}

// keepsJSON ignores the fields that the file does not have.
func keepsJSON(t *testing.T, file, body string) {
	t.Helper()
	var want, got any
	must(t, json.Unmarshal([]byte(testdata(t, file)), &want))
	must(t, json.Unmarshal([]byte(body), &got))
	dropNewFields(got, want)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-released +today)\n%s", file, diff)
	}
}

func dropNewFields(got, released any) {
	switch got := got.(type) {
	case object:
		fields, _ := released.(object)
		for key, value := range got {
			if old, known := fields[key]; known {
				dropNewFields(value, old)
			} else {
				delete(got, key)
			}
		}
	case []any:
		items, _ := released.([]any)
		for i := range min(len(got), len(items)) {
			dropNewFields(got[i], items[i])
		}
	}
}

// keepsCSV ignores the columns after the file's last.
func keepsCSV(t *testing.T, file, body string) {
	t.Helper()
	want, got := csvRows(t, testdata(t, file)), csvRows(t, body)
	for i, row := range got {
		got[i] = row[:min(len(row), len(want[0]))]
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-released +today)\n%s", file, diff)
	}
}

func csvRows(t *testing.T, body string) [][]string {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(body)).ReadAll()
	must(t, err)
	return rows
}
