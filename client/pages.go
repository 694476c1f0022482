package client

import (
	"context"
	"encoding/json"
	"errors"

	usage "google.golang.org/api/serviceusage/v1beta1"
	alpha "google.golang.org/api/tpu/v2alpha1"
)

// pageSize asks for as much as Google will give. It clamps what is too large.
const pageSize = 1000

// page holds any of the API's list replies, each of which fills one of the slices.
type page struct {
	QueuedResources  []json.RawMessage           `json:"queuedResources"`
	Nodes            []json.RawMessage           `json:"nodes"`
	Operations       []alpha.Operation           `json:"operations"`
	Locations        []alpha.Location            `json:"locations"`
	AcceleratorTypes []alpha.AcceleratorType     `json:"acceleratorTypes"`
	RuntimeVersions  []alpha.RuntimeVersion      `json:"runtimeVersions"`
	Reservations     []alpha.Reservation         `json:"reservations"`
	Metrics          []usage.ConsumerQuotaMetric `json:"metrics"`
	Unreachable      []string                    `json:"unreachable"`
	NextPageToken    string                      `json:"nextPageToken"`
	simulated        bool
	body             []byte
}

type listCall[Call, Result any] interface {
	generatedCall[Call, Result]
	PageSize(int64) Call
	PageToken(string) Call
}

type pager func(token string) sender

func paged[Call listCall[Call, Result], Result any](call Call) pager {
	return func(token string) sender {
		if token != "" {
			call.PageToken(token)
		}
		return via(call.PageSize(pageSize))
	}
}

// eachPage follows a list to its end. An empty page may still carry a token.
func (c *Client) eachPage(ctx context.Context, inStable, inAlpha pager, visit func(page) error) error {
	seen := map[string]bool{}
	for token := ""; ; {
		reply, err := c.send(ctx, inStable(token), inAlpha(token))
		if err != nil {
			return err
		}
		current, err := decode[page](reply.body)
		if err != nil {
			return err
		}
		current.simulated, current.body = reply.simulated, reply.body
		if err := visit(current); err != nil {
			return err
		}
		if token = current.NextPageToken; token == "" {
			return nil
		}
		if seen[token] {
			return unreadable(errors.New("it repeats a page token"))
		}
		seen[token] = true
	}
}
