package docs

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func glob(patterns ...string) (paths []string) {
	for _, pattern := range patterns {
		found, _ := filepath.Glob(pattern)
		paths = append(paths, found...)
	}
	return paths
}

// wantServed fails unless /help has the page or file, and the page has the heading.
func wantServed(t *testing.T, from, address string) {
	t.Helper()
	name, heading, _ := strings.Cut(strings.TrimPrefix(address, "/help/"), "#")
	if _, err := File(name); err == nil {
		return
	}
	if page, err := Render(name); err != nil || heading != "" && !strings.Contains(page.HTML, ` id="`+heading+`"`) {
		t.Errorf("%s links to %s, which /help lacks", from, address)
	}
}

func TestEveryLinkInTheHelpLeadsSomewhere(t *testing.T) {
	link := regexp.MustCompile(`(?:href|src)="([/#][^"]*)"`)
	for _, file := range glob("*.md") {
		name := strings.TrimSuffix(file, ".md")
		page, err := Render(name)
		if err != nil || page.Title == "" {
			t.Errorf("%s has the title %q: %v", file, page.Title, err)
		}
		for _, match := range link.FindAllStringSubmatch(strings.ReplaceAll(page.HTML, `href="#`, `href="/help/`+name+"#"), -1) {
			wantServed(t, file, match[1])
		}
		if name != Contents && !strings.Contains(read(t, Contents+".md"), "("+file+")") {
			t.Errorf("the contents lack %s", file)
		}
	}
}

func TestEveryLinkFromAScreenLeadsSomewhere(t *testing.T) {
	links := 0
	for _, file := range glob("../views/*.go", "../handlers/*.go") {
		for _, address := range regexp.MustCompile(`/help/[a-z][a-z#0-9.-]*`).FindAllString(read(t, file), -1) {
			wantServed(t, file, address)
			links++
		}
	}
	if links == 0 {
		t.Error("no screen links to the help")
	}
}

func TestEveryLinkInTheOtherDocsLeadsSomewhere(t *testing.T) {
	for _, file := range glob("../README.md", "contributing/*.md") {
		for _, match := range regexp.MustCompile(`\]\(([^):#]+)(#[^)]*)?\)`).FindAllStringSubmatch(read(t, file), -1) {
			target := strings.TrimPrefix(filepath.Join(filepath.Dir(file), match[1]), "../docs/")
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", file, err)
			} else if match[2] != "" && filepath.Dir(target) == "." {
				wantServed(t, file, "/help/"+strings.TrimSuffix(target, ".md")+match[2])
			}
		}
	}
}
