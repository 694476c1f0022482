// Package compute is Compute Engine as a source. It reads TPU VMs and their managed instance groups, GKE's included,
// into fleet's types, and makes the calls of an action. Google's state words, error texts and advice for this API are all here.
package compute

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"tpuboard/client"
)

// apiVersion is that of the discovery document that the wire types are tested against. Under it, a list
// answers with what it can reach, and names the rest.
const apiVersion = "2026-11-01"

var service = client.Service{Title: "Compute Engine API", Name: "compute.googleapis.com"}

type Client struct {
	caller *client.Caller
	base   string

	mu       sync.Mutex
	projects map[string]*memory
}

func New(_ context.Context, opts client.Options) (*Client, error) {
	host := strings.TrimSuffix(cmp.Or(opts.Endpoint, "https://"+service.Name), "/")
	return &Client{caller: client.NewCaller(opts, service, classifyText), base: host + "/compute/v1/", projects: map[string]*memory{}}, nil
}

// call builds one request. The path starts at projects/, and is not yet escaped. The query and the body may be nil.
func (c *Client) call(method, path string, query url.Values, body []byte) client.Call {
	address := c.base + (&url.URL{Path: path, RawQuery: query.Encode()}).RequestURI()
	return c.caller.Request(method, address, http.Header{"X-Goog-Api-Version": {apiVersion}}, body)
}

func (c *Client) send(ctx context.Context, method, path string, query url.Values, body []byte) (client.Reply, error) {
	return c.caller.Send(ctx, c.call(method, path, query, body))
}

// fetch gets one resource.
func fetch[T any](ctx context.Context, c *Client, path string) (value T, err error) {
	reply, err := c.send(ctx, http.MethodGet, path, nil, nil)
	if err != nil {
		return value, err
	}
	return client.Decode[T](reply.Body)
}

// pager builds the calls of a list. Google's default page is its largest.
func (c *Client) pager(method, path string, query url.Values) client.Pager {
	return func(token string) client.Call {
		paged := url.Values{}
		maps.Copy(paged, query)
		if token != "" {
			paged.Set("pageToken", token)
		}
		return c.call(method, path, paged, nil)
	}
}

// listAll reads a short list that is not aggregated. If any page fails, it returns nothing.
func listAll[T any](ctx context.Context, c *Client, path string, query url.Values) ([]T, error) {
	var all []T
	err := c.caller.EachPage(ctx, c.pager(http.MethodGet, path, query), func(reply client.Reply) (string, error) {
		page, err := client.Decode[struct {
			Items         []T    `json:"items"`
			NextPageToken string `json:"nextPageToken"`
		}](reply.Body)
		all = append(all, page.Items...)
		return page.NextPageToken, err
	})
	if err != nil {
		return nil, err
	}
	return all, nil
}
