package config

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func applied(t *testing.T, file string, flags ...string) (status Status, adopted *Reloaded) {
	t.Helper()
	f, err := FromFlags(flags...)
	must(t, err)
	f.Apply([]byte(file), func(r Reloaded) error {
		adopted = &r
		return nil
	})
	return f.Status(), adopted
}

func TestOnlyAFaultInWhatReloadsRejectsTheFile(t *testing.T) {
	t.Parallel()
	for file, rejected := range map[string]bool{
		"": true, "project: [a b]": true, "project: lab\nzone: nowhere": true, "project: lab\ngrants: [{project: other}]": true, "project: {a: b}": true,
		"project: lab\npoll: soon": false, "project: lab\npoll: 1ms": false, "project: lab\nlisten: ':99999'": false, "project: lab\nsource: logs": false,
		"project: lab\ndb: /no/such/folder/a.db": false, "project: lab\noidc-client-id: x": false, "project: lab\nread-only: perhaps": false,
	} {
		if status, adopted := applied(t, file); status.Fault == "" || status.Rejected != rejected || (adopted == nil) != rejected {
			t.Errorf("%q: fault %q, rejected %t", file, status.Fault, status.Rejected)
		}
	}
}

func TestAFlagStillBeatsAnEditedFile(t *testing.T) {
	t.Parallel()
	status, adopted := applied(t, "project: other\nzone: [US-East5-a]\npoll: soon", "--project=lab", "--poll=5s")
	if status.Fault != "" || !slices.Equal(adopted.Projects, []string{"lab"}) || !slices.Equal(adopted.Zones, []string{"us-east5-a"}) {
		t.Fatalf("fault %q, adopted %+v", status.Fault, adopted)
	}
	for _, s := range status.Settings {
		if (s.Ignored != nil) != (s.Key == "project" || s.Key == "poll") || s.AfterRestart != nil {
			t.Errorf("%s: ignored %v, after a restart %v", s.Key, s.Ignored, s.AfterRestart)
		}
	}
}

func TestNoSecretReachesTheStatus(t *testing.T) {
	t.Parallel()
	for _, line := range []string{
		"admin-token: hunter", "admin-token: *hunter", "admin-token: [hunter]", "admin-token: !!int hunter", "admin-token: {{hunter}}", "admin-token:hunter: x",
		"  admin-token:hunter", "source: tpu\n  oidc-client-secret=hunter",
		"oidc-client-id: a\noidc-client-secret: hunter\nroles: []",
		"endpoint: https://hunter@a.example", "endpoint: https://a:hunter@a.example/hunter?hunter#hunter", "endpoint: http://a:hunter@a.example", "endpoint: a:hunter@a.example",
		"endpoint: https://hunter/x@a.example", "endpoint: https://hunter:1#x@a.example", "public-url: https://a.example/hunter", "oidc-issuer: a.example/hunter",
		"webhooks: [{name: a, url:https://a.example/hunter}]", "webhooks: [{name: a, secret:hunter}]", "webhooks: [{name: a, secret hunter}]",
		"webhooks: [{name: a, url: 'https://a.example', format: 'https://a.example/hunter'}]", "webhooks: https://a.example/hunter",
		"webhooks: [{name: a, secret: a,hunter}]",
	} {
		for _, flags := range [][]string{nil, {"--admin-token=hunter2", "--endpoint=https://b.example"}} {
			status, _ := applied(t, "project: lab\n"+line, flags...)
			if all := fmt.Sprint(status); strings.Contains(all, "hunter") {
				t.Errorf("%q shows in %s", line, all[max(strings.Index(all, "hunter")-120, 0):])
			}
		}
	}
}
