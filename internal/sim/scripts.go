package sim

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
)

// sharedScripts is how many startup scripts a sized fleet has. Each is named by one digit.
const sharedScripts = 5

// scriptMark stands for a shared script in a spec, so that the script is escaped once and is never copied into an item or a page.
const (
	scriptMark        = "\x00script "
	encodedScriptMark = `"\u0000script `
)

// scripts holds each shared startup script as a JSON string.
type scripts [][]byte

func newScripts(seed uint64, size int) (all scripts) {
	if size <= 0 {
		return nil
	}
	for i := range uint64(sharedScripts) {
		all = append(all, encode(startupScript(seed, i, size)))
	}
	return all
}

func startupScript(seed, number uint64, size int) string {
	random := newRand(seed, 100+number)
	lines := []string{
		`echo "[$(date -u +%%FT%%TZ)] step %[1]d: preparing %[2]s" | tee -a "$LOG"`,
		`gsutil -m cp -r "gs://sim-data/%[2]s/shard-%[1]d" "/mnt/data/%[2]s" || exit 1`,
		`if [ ! -d "/opt/%[2]s-%[1]d" ]; then` + "\n\t" + `mkdir -p "/opt/%[2]s-%[1]d" && chown "$USER" "/opt/%[2]s-%[1]d"` + "\nfi",
		`pip install --quiet '%[2]s-tools==0.%[1]d' 2>&1 >> "$LOG"`,
		`sed -i 's/^%[2]s_steps:.*/%[2]s_steps: %[1]d/' "$HOME/config.yaml"`,
		`python3 -m %[2]s.prepare \` + "\n  " + `--seed=%[1]d --flags='{"cache": true}'`,
		`# The %[2]s stage gives up after %[1]d seconds.`,
	}
	var script strings.Builder
	fmt.Fprintf(&script, "#!/bin/bash\n# Simulated script %d\nset -euo pipefail\nLOG=/var/log/startup.log\n", number)
	for script.Len() < size {
		fmt.Fprintf(&script, pick(random, lines)+"\n", random.IntN(100_000), pick(random, []string{"tokenizer", "corpus", "checkpoint", "eval", "mesh"}))
	}
	return script.String()[:size]
}

// metadata is that of a sized fleet's nth request.
func (all scripts) metadata(n int) map[string]string {
	if len(all) == 0 {
		return nil
	}
	return map[string]string{
		"startup-script": scriptMark + strconv.Itoa(n%len(all)), "enable-oslogin": "TRUE", "log-level": "info", "run-number": strconv.Itoa(n),
	}
}

// expand returns the pieces of a body, with each script in the place of its mark.
func (all scripts) expand(body []byte) (pieces [][]byte) {
	for len(all) > 0 {
		before, after, found := bytes.Cut(body, []byte(encodedScriptMark))
		if !found || len(after) < 2 || after[1] != '"' {
			break
		}
		pieces, body = append(pieces, before, all[int(after[0]-'0')%len(all)]), after[2:]
	}
	return append(pieces, body)
}
