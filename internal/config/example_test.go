package config

import (
	"os"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
)

func readDoc(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile("../../docs/" + name)
	must(t, err)
	return string(content)
}

func TestTheExampleConfigLoadsAndHasEverySection(t *testing.T) {
	example := readDoc(t, "example-config.yaml")
	s, err := load(t, example)
	must(t, err)
	policy, err := s.Policy()
	must(t, err)
	if len(s.Project) != 2 || len(policy.Webhooks) != 2 {
		t.Errorf("it gives the projects %v and %d webhooks", s.Project, len(policy.Webhooks))
	}
	for _, key := range sections {
		if !strings.Contains(example, "\n"+key+":") {
			t.Errorf("it lacks %s", key)
		}
	}
}

func TestTheReferenceHasEverySetting(t *testing.T) {
	names := append([]string{}, sections...)
	for _, flag := range kong.Must(&Serve{}, kong.NoDefaultHelp()).Model.Flags {
		names = append(names, "--"+flag.Name)
	}
	reference := readDoc(t, "settings.md")
	for _, name := range names {
		if !strings.Contains(reference, "`"+name+"`") {
			t.Errorf("settings.md lacks %s", name)
		}
	}
}
