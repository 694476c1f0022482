package fleet

import (
	"regexp"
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

// SSHCommand opens a shell on one worker of a node.
func (r *Resource) SSHCommand(worker int) string {
	words := []string{"gcloud", "compute", "tpus", "tpu-vm", "ssh", r.Name.ID, "--project=" + r.Name.Project, "--zone=" + r.Name.Zone}
	if len(r.Node.Workers) > 1 {
		words = append(words, "--worker="+strconv.Itoa(worker))
	}
	if worker < len(r.Node.Workers) && r.Node.Workers[worker].ExternalIP == "" {
		words = append(words, "--internal-ip")
	}
	return ShellLine(words...)
}
