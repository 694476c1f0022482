package config

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/kong"

	"tpuboard/internal/tpuspec"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// load reads flags and a config file as serve does.
func load(t *testing.T, file string, flags ...string) (*Serve, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "config.yaml")
	must(t, os.WriteFile(path, []byte(file), 0o600))
	s := &Serve{}
	if _, err := kong.Must(s, Environment()).Parse(append(flags, "--config", path)); err != nil {
		return s, err
	}
	return s, s.Clean()
}

func TestAFlagBeatsTheEnvironmentWhichBeatsTheFile(t *testing.T) {
	for _, c := range []struct {
		file, variable string
		flags          []string
		want           time.Duration
	}{
		{"", "", nil, 10 * time.Second},
		{"poll:", "", nil, 10 * time.Second},
		{"poll: 2s", "", nil, 2 * time.Second},
		{"poll: 2s", "3s", nil, 3 * time.Second},
		{"poll: 2s", "3s", []string{"--poll=4s"}, 4 * time.Second},
	} {
		t.Setenv("TPUBOARD_POLL", c.variable)
		if c.variable == "" {
			must(t, os.Unsetenv("TPUBOARD_POLL"))
		}
		if s, err := load(t, "project: lab\n"+c.file, c.flags...); err != nil || time.Duration(s.Poll) != c.want {
			t.Errorf("%+v: %s, %v", c, time.Duration(s.Poll), err)
		}
	}
}

func TestSettingsAsPeopleTypeThemAreTidied(t *testing.T) {
	want, err := load(t, "")
	if err == nil {
		t.Error("no project is needed")
	}
	want.Project, want.Zone, want.API = []string{"lab", "prod"}, []string{"us-east5-a"}, tpuspec.V2
	want.AdminToken, want.ReadOnly, want.LogFormat, want.PublicURL = "12345", true, "json", "https://tpu.example.org"
	for name, c := range map[string]struct {
		file  string
		flags []string
	}{
		"clean": {"project: [lab, prod]\nzone: us-east5-a\napi: v2\nadmin-token: '12345'\nread-only: true\nlog-format: json\npublic-url: https://tpu.example.org", nil},
		"messy": {"Project: Lab, PROD,lab,\r\nzone: [' US-East5-A ']\r\nAPI: V2\r\nadmin_token: 12345\r\nreadOnly: yes\r\nlog format: JSON\r\npublic-url: HTTPS://TPU.example.org/\r\n", nil},
		"flags": {"", []string{"--project= Lab", "--project=prod,lab", "--zone=US-EAST5-A", "--api= V2", "--admin-token=12345\n", "--read-only", "--log-format=Json", "--public-url= https://tpu.example.org/"}},
	} {
		got, err := load(t, c.file, c.flags...)
		got.Config = want.Config
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %v\n got %+v\nwant %+v", name, err, got, want)
		}
	}
}

func TestEachSettingTakesWhatIsValidAndNamesItselfOtherwise(t *testing.T) {
	for _, c := range []struct{ key, good, bad string }{
		{"project", "example.org:lab", "My Lab"},
		{"zone", "us-east5-a", "us-east5"},
		{"api", "v2alpha1", "v1"},
		{"endpoint", "https://example.org", "http://example.org"},
		{"endpoint", "http://[::1]:8081", "127.0.0.1:8081"},
		{"endpoint", "http://LOCALHOST:8081", "http://localhost.example.org"},
		{"listen", ":8080", "8080"},
		{"poll", "1s", "0s"},
		{"poll", "1m", "soon"},
		{"keep-history", "7d", "6d"},
		{"idle-after", "15m", "14m"},
		{"idle-after", "2 days", "49h"},
		{"log-format", "text", "xml"},
		{"db", "a.db", ""},
		{"public-url", "http://example.org:8080", "https://example.org/tpu"},
		{"oidc-issuer", "http://127.0.0.1:9000", "http://example.org"},
		{"oidc-client-secret", "", "without-an-id"},
		{"iap-keys", "https://example.org/keys", "ftp://example.org/keys"},
		{"session-lifetime", "1s", "0s"},
	} {
		if _, err := load(t, "project: lab", "--"+c.key+"="+c.good); err != nil {
			t.Errorf("%s %q: %v", c.key, c.good, err)
		}
		if _, err := load(t, "project: lab", "--"+c.key+"="+c.bad); err == nil || !strings.Contains(err.Error(), c.key) {
			t.Errorf("%s %q: %v", c.key, c.bad, err)
		}
	}
}

func TestAFaultyFileIsRefused(t *testing.T) {
	for _, file := range []string{
		"projetc: lab", "config: other.yaml", "poll: 2s\npoll: 3s", "read-only: true\nread_only: false", "db: [a, b]", "zone: [[us-east5-a]]", "db: {a: b}", "- lab", "db: 'a",
	} {
		if _, err := load(t, file, "--project=lab"); err == nil {
			t.Errorf("%q is accepted", file)
		}
	}
}
