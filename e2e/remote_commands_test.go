package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"tpuboard/internal/sim"
)

func TestTheRemoteCommandsAndTheirExitCodes(t *testing.T) {
	twin := requestIn(project, otherZone, "twin")
	w := newWorld(t, sim.Seed{Name: request("twin"), Labels: map[string]string{"owner": "a\x1b[31m\nb\u009b"}}, sim.Seed{Name: twin}, sim.Seed{Name: request("queued"), State: "PROVISIONING"})
	w.poll = slowInterval
	w.start().synced()

	table := w.command("ls", "twin", zone)
	equal(t, strings.Fields(table.out)[8:], []string{"twin", "running", "v6e-8", "8", "on-demand", project, zone, "a_[31m_b"})
	var items []item
	encoded := w.command("ls", "--json").out
	must(t, json.Unmarshal([]byte(encoded), &items))
	equal(t, ids(items), []string{"twin", "queued", "twin"})
	lacks(t, encoded, "\x1b", "\u009b")

	w.wantExit(w.command("wait", twin), 0, twin+"\n")
	w.wantExit(w.command("wait", "queued", "--timeout", "50ms"), 124, "", "Gave up on queued")
	w.wantExit(w.command("ips", "twin"), 1, "", twin+"\n", request("twin")+"\n")
	w.wantExit(w.command("ips", twin, "--external"), 0, w.workersOf(twin)[0].External+"\n")
	w.wantExit(w.command("ssh-config", ""), 1, "", "A name is")
	all := w.command("ssh-config").out
	contains(t, all, "Host twin-w0."+zone+".lab\n", "Host twin-w0."+otherZone+".lab\n")

	w.wantExit(site{t: t}.command("ls"), 1, "", "TPUBOARD_SERVER")
	refused := site{t: t, url: w.url + "/nodes?q=x", token: "not-the-token"}.command("wait", "queued")
	w.wantExit(refused, 1, "", "not valid", w.url+"/account")
	lacks(t, refused.errs, "not-the-token")

	reader, writer, err := os.Pipe()
	must(t, err)
	defer writer.Close()
	must(t, reader.Close())
	piped := binary(t, w.environment(), "ls")
	piped.Stdout = writer
	must(t, piped.Run())
}

func TestTheLaunchScriptInTheDocsGetsItsAddresses(t *testing.T) {
	w := newWorld(t)
	w.needs("bash", "curl", "jq")
	page, err := os.ReadFile("../docs/scripts.md")
	must(t, err)
	script := writeFile(t, "launch.sh", string(regexp.MustCompile("(?s)```bash\n(.*?)```").FindSubmatch(page)[1]))
	program, err := build()
	must(t, err)
	w.start().synced()
	eventually(t, "the catalogue is read", func() bool { return get[list[object]](w.site, "/options?chips=16&tier=spot").Total > 1 })

	folder := t.TempDir()
	for range 2 { // the second run joins the first one's race
		var out, errs syncBuffer
		launch := exec.CommandContext(t.Context(), "bash", script, "run-42", "16")
		launch.Dir, launch.Stdout, launch.Stderr = folder, &out, &errs
		launch.Env = append(w.environment(), "HOME="+folder, "PATH="+filepath.Dir(program)+":"+os.Getenv("PATH"))
		must(t, launch.Start())
		ended := make(chan error, 1)
		go func() { ended <- launch.Wait() }()
		w.until("the script ends", func() bool { return len(ended) > 0 })
		if err := <-ended; err != nil {
			t.Fatalf("%v: %s", err, errs.String())
		}
		winner := strings.TrimSpace(out.String())
		hosts, err := os.ReadFile(filepath.Join(folder, "run-42.hosts"))
		must(t, err)
		equal(t, strings.Count(string(hosts), "\n"), 4)
		equal(t, string(hosts), internalLines(w.workersOf(winner)))
		w.until("only the winner is left", func() bool {
			left := get[list[item]](w.site, "/fleet").Items
			return len(left) == 1 && left[0].Name == winner
		})
	}
}
