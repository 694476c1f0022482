package tpu

import (
	"context"

	usage "google.golang.org/api/serviceusage/v1beta1"
	alpha "google.golang.org/api/tpu/v2alpha1"

	"tpuboard/client"
)

// page holds any of the API's list replies, but not its requests or nodes, which are streamed.
type page struct {
	Operations       []alpha.Operation           `json:"operations"`
	Locations        []alpha.Location            `json:"locations"`
	AcceleratorTypes []alpha.AcceleratorType     `json:"acceleratorTypes"`
	RuntimeVersions  []alpha.RuntimeVersion      `json:"runtimeVersions"`
	Reservations     []alpha.Reservation         `json:"reservations"`
	Metrics          []usage.ConsumerQuotaMetric `json:"metrics"`
	Unreachable      []string                    `json:"unreachable"`
	NextPageToken    string                      `json:"nextPageToken"`
	reply            client.Reply
}

func (c *Client) eachPage(ctx context.Context, inStable, inAlpha client.Pager, visit func(page) error) error {
	return c.caller.EachPage(ctx, inVersion(c, inStable, inAlpha), func(reply client.Reply) (string, error) {
		current, err := client.Decode[page](reply.Body)
		if err != nil {
			return "", err
		}
		current.reply = reply
		return current.NextPageToken, visit(current)
	})
}
