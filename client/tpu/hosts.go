package tpu

import (
	"context"
	"regexp"
	"strings"

	stable "google.golang.org/api/tpu/v2"
	alpha "google.golang.org/api/tpu/v2alpha1"

	"tpuboard/client"
	"tpuboard/internal/fleet"
	"tpuboard/internal/tpuspec"
)

const hostNameAttribute = "deviceInfo/hostname"

// workerHostName is strict because anything on a VM can write its guest attributes, and the name then selects log entries.
var workerHostName = regexp.MustCompile(`^t1v-n-[a-z0-9]{1,40}-w-\d{1,5}$`)

// HostNames lists the names of a running node's VMs, in the order of its workers. One that has published none has "".
func (c *Client) HostNames(ctx context.Context, node fleet.Name) ([]string, error) {
	reply, err := c.send(ctx,
		client.Via(c.stable.Nodes.GetGuestAttributes(node.String(), &stable.GetGuestAttributesRequest{QueryPath: hostNameAttribute})),
		client.Via(c.alpha.Nodes.GetGuestAttributes(node.String(), &alpha.GetGuestAttributesRequest{QueryPath: hostNameAttribute})))
	if err != nil {
		return nil, err
	}
	wire, err := client.Decode[alpha.GetGuestAttributesResponse](reply.Body)
	names := make([]string, len(wire.GuestAttributes))
	for worker, attributes := range wire.GuestAttributes {
		if attributes == nil || attributes.QueryValue == nil {
			continue
		}
		for _, item := range tpuspec.Present(attributes.QueryValue.Items) {
			name, _, _ := strings.Cut(strings.TrimSpace(item.Value), ".") // a domain may follow
			if item.Namespace+"/"+item.Key == hostNameAttribute && workerHostName.MatchString(name) {
				names[worker] = name
			}
		}
	}
	return names, err
}
