package fleet

import (
	"cmp"
	"fmt"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
)

// sshUnsafe is whatever ssh could read as a pattern, a token, an option or a new line.
var sshUnsafe = regexp.MustCompile(`^-|[^a-z0-9_.-]`)

func sshWord(text string) string { return sshUnsafe.ReplaceAllString(strings.ToLower(text), "_") }

type sshHost struct {
	short, full string
	address     netip.Addr
	made        int64
}

// SSHConfig has a Host block for each worker. A short name that two of them share is left out, so that it cannot lead to the wrong one.
func SSHConfig(entries ...*Entry) string {
	var hosts []sshHost
	uses := map[string]int{}
	for _, e := range entries {
		hosts = append(hosts, sshHosts(e)...)
	}
	for _, host := range hosts {
		uses[host.short]++
		uses[host.full]++
	}
	var config strings.Builder
	for _, host := range hosts {
		names := host.full
		if uses[host.full] > 1 { // the two sources can each have the id in one zone
			names += "." + sshWord(host.address.String())
		}
		if uses[host.short] == 1 {
			names = host.short + " " + names
		}
		// Names and addresses are used again by other machines, so the host key is filed under the time that this one was made.
		fmt.Fprintf(&config, "Host %s\n  HostName %s\n  HostKeyAlias %s.%d\n  IdentityFile ~/.ssh/google_compute_engine\n\n", names, host.address, host.full, host.made)
	}
	return config.String()
}

func sshHosts(e *Entry) (hosts []sshHost) {
	made := map[string]int64{}
	for _, machine := range e.Members() {
		made[machine.Name.ID] = max(machine.CreateTime.Unix(), 0)
	}
	for _, worker := range e.Addresses() {
		address, err := netip.ParseAddr(cmp.Or(worker.External, worker.Internal))
		if err != nil {
			continue
		}
		stem := worker.Node
		if e.InCompute() {
			stem = e.Name.ID // its VMs get new names each time that it is requeued
		}
		short := sshWord(stem + "-w" + strconv.Itoa(worker.Worker))
		hosts = append(hosts, sshHost{short, short + "." + sshWord(e.Name.Zone+"."+e.Name.Project), address.WithZone(""), made[worker.Node]})
	}
	return hosts
}
