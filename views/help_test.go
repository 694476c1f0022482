package views

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"tpuboard/docs"
)

func TestEveryLinkToTheManualLeadsToItsPageAndSection(t *testing.T) {
	links := regexp.MustCompile(`(?:"/help/|@helpLink\(".*", ")([\w-]+)(?:#([\w-]+))?"`)
	templates, _ := filepath.Glob("*.templ")
	found := 0
	for _, template := range templates {
		source, err := os.ReadFile(template)
		if err != nil {
			t.Fatal(err)
		}
		for _, link := range links.FindAllStringSubmatch(string(source), -1) {
			found++
			page, err := docs.Render(link[1])
			if err != nil || link[2] != "" && !strings.Contains(page.HTML, `id="`+link[2]+`"`) {
				t.Errorf("%s links to %s#%s, which the manual lacks", template, link[1], link[2])
			}
		}
	}
	if found < 20 {
		t.Errorf("only %d links were found", found)
	}
}
