package fleet

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var plainWord = regexp.MustCompile(`^[A-Za-z0-9_@%+:,./-][A-Za-z0-9_@%+:,./=-]*$`)

// ShellWord quotes text so that a POSIX shell reads it as one literal word.
func ShellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

func ShellLine(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = ShellWord(word)
	}
	return strings.Join(quoted, " ")
}

// SSHCommand opens a shell on one worker of a node. Without an external address it works only from inside the node's network.
func (r *Resource) SSHCommand(worker int) string {
	words := append([]string{"gcloud"}, r.sshWords(worker)...)
	if r.InternalOnly(worker) {
		words = append(words, "--internal-ip")
	}
	return ShellLine(words...)
}

// TunnelCommand opens that shell through Identity-Aware Proxy, which only gcloud's alpha track can do for a TPU.
func (r *Resource) TunnelCommand(worker int) string {
	return ShellLine(slices.Concat([]string{"gcloud", "alpha"}, r.sshWords(worker), []string{"--tunnel-through-iap"})...)
}

// InternalOnly reports a worker that is known to have no external address.
func (r *Resource) InternalOnly(worker int) bool {
	return worker < len(r.Node.Workers) && r.Node.Workers[worker].ExternalIP == ""
}

func (r *Resource) sshWords(worker int) []string {
	words := []string{"compute", "tpus", "tpu-vm", "ssh", r.Name.ID, "--project=" + r.Name.Project, "--zone=" + r.Name.Zone}
	if len(r.Node.Workers) > 1 {
		words = append(words, "--worker="+strconv.Itoa(worker))
	}
	return words
}
