package config

import "testing"

func TestACreatorAsPeopleWriteIt(t *testing.T) {
	const account = "ci@my-lab.iam.gserviceaccount.com"
	for typed, want := range map[string]string{
		"":                                    "",
		"CI@my-lab.iam.gserviceaccount.com":   account,
		" serviceAccount: " + account:         account,
		"ci-*@example.org":                    "ci-*@example.org",
		"@example.org":                        "*@example.org",
		"example.org":                         "*@example.org",
		"principal://pools/p/subject/Trainer": "principal://pools/p/subject/Trainer",
	} {
		if got, err := creatorPattern(typed); got != want || err != nil {
			t.Errorf("%q gave %q and %v, want %q", typed, got, err, want)
		}
	}
	for _, typed := range []string{" ", "ci", "a@example.org, b@example.org", "group:all@example.org", "[ci@example.org"} {
		if got, err := creatorPattern(typed); err == nil {
			t.Errorf("%q was taken for %q", typed, got)
		}
	}
}
