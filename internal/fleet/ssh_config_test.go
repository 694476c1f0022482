package fleet

import (
	"testing"
	"time"
)

func TestAnSSHConfigTakesNoSyntaxFromNamesOrAddresses(t *testing.T) {
	e := &Entry{Resource: &Resource{Name: Name{"corp.com:lab", "us-east5-a", Nodes, "-A%h *\nUser x"}, CreateTime: time.Unix(7, 0)}}
	e.Node.Workers = []Worker{{InternalIP: "10.0.0.1\nUser x"}, {InternalIP: "fe80::1%a\nUser x"}}
	full := "_a_h___user_x-w1.us-east5-a.corp.com_lab"
	want := "Host _a_h___user_x-w1 " + full + "\n  HostName fe80::1\n  HostKeyAlias " + full + ".7\n  IdentityFile ~/.ssh/google_compute_engine\n\n"
	if got := SSHConfig(e); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}
