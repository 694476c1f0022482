package shell

import (
	"errors"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// oven is a made-up program: "oven bake" is wanted, and "oven heat N" stores a setting.
func oven() Options {
	return Options{
		Programs: []Program{{
			Name:     "oven",
			Settings: map[string]string{"heat": "OVEN_HEAT"},
			Configure: func(c *Command) []Change {
				if c.Args[0] != "heat" {
					return nil
				}
				return []Change{{Setting: "heat", Value: c.Args[1]}}
			},
			Inspect: func(c *Command) (bool, string) { return c.Args[0] == "bake", "" },
		}},
		Noun: "bake", Mention: regexp.MustCompile(`oven bake`), WholeCommand: regexp.MustCompile(`oven bake .*--`),
		DocumentKey: regexp.MustCompile(`flour:`), DocumentHint: regexp.MustCompile(`flour:`), DocumentStart: regexp.MustCompile(`^Flour:`),
		IsNote: func(comment string) bool { return strings.HasPrefix(comment, "Tip:") },
		IsFlag: func(word string) bool { return word == "--fan" },
	}
}

func TestReadFindsTheCallersCommands(t *testing.T) {
	const paste = `$ oven heat 180
oven clean; other bake
# Tip: grease the tin
for x in pie tart; do oven bake $x; done
OVEN_HEAT=220 oven bake "$LOAF"
flour: rye
`
	type call struct {
		Args, Heat, Gap string
		Line            int
		Notes           []Note
	}
	var got []call
	result := Read(paste, oven(), func(c *Command) error {
		args := strings.Join(c.Args, " ")
		got = append(got, call{c.Gaps.Hide(args), c.Settings["heat"], c.Gaps.Why(args), c.Line, c.Notes})
		return nil
	})
	want := []call{
		{"bake pie", "180", "", 4, []Note{{Text: "Tip: grease the tin", IsComment: true}}},
		{"bake tart", "180", "", 4, nil},
		{"bake …", "220", "$LOAF is not set in the paste", 5, nil},
	}
	if diff := cmp.Diff(want, got); diff != "" || result.Problems != nil {
		t.Errorf("problems %q, commands (-want +got):\n%s", result.Problems, diff)
	}
	if diff := cmp.Diff([]Document{{Text: "flour: rye\n", Line: 6}}, result.Documents); diff != "" {
		t.Errorf("documents (-want +got):\n%s", diff)
	}
}

func TestAnErrorFromTheCallerEndsTheReading(t *testing.T) {
	calls := 0
	result := Read("oven bake pie; true; oven bake tart", oven(), func(*Command) error {
		calls++
		return errors.New("The oven is full.")
	})
	if calls != 1 || !cmp.Equal(result.Problems, []string{"The oven is full."}) {
		t.Errorf("%d calls and problems %q, want one of each", calls, result.Problems)
	}
}
