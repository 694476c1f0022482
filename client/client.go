// Package client calls the Cloud TPU API, in either version, and gives every failure a kind.
package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"time"

	"google.golang.org/api/googleapi"
	"google.golang.org/api/option"
	usage "google.golang.org/api/serviceusage/v1beta1"
	stable "google.golang.org/api/tpu/v2"
	alpha "google.golang.org/api/tpu/v2alpha1"

	"tpuboard/internal/fleet"
)

type Options struct {
	API           fleet.API
	Endpoint      string // empty: Google's
	NoCredentials bool
	CallTimeout   time.Duration // for one call or one page; default 30s
}

type Client struct {
	api     fleet.API
	timeout time.Duration
	stable  *stable.ProjectsLocationsService
	alpha   *alpha.ProjectsLocationsService
	usage   *usage.APIService
}

// New looks for no credentials yet, so that a server can start without them and say what is missing.
func New(ctx context.Context, opts Options) (*Client, error) {
	var transport http.RoundTripper = &http.Transport{
		Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, MaxIdleConnsPerHost: 64, IdleConnTimeout: 90 * time.Second,
		HTTP2: &http.HTTP2Config{SendPingTimeout: 30 * time.Second},
	}
	if !opts.NoCredentials {
		transport = &credentials{next: transport}
	}
	options := []option.ClientOption{option.WithHTTPClient(&http.Client{
		Transport: keepReply{next: transport},
		// A redirect would carry the token to another host, or repeat a reset.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	})}
	if opts.Endpoint != "" {
		options = append(options, option.WithEndpoint(strings.TrimSuffix(opts.Endpoint, "/")+"/"))
	}
	stableService, err := stable.NewService(ctx, options...)
	if err != nil {
		return nil, err
	}
	alphaService, err := alpha.NewService(ctx, options...)
	if err != nil {
		return nil, err
	}
	usageService, err := usage.NewService(ctx, options...)
	if err != nil {
		return nil, err
	}
	return &Client{
		api: cmp.Or(opts.API, fleet.V2Alpha1), timeout: cmp.Or(opts.CallTimeout, 30*time.Second),
		stable: stableService.Projects.Locations, alpha: alphaService.Projects.Locations, usage: usageService,
	}, nil
}

func (c *Client) API() fleet.API { return c.api }

type reply struct {
	body      []byte
	simulated bool
}

type replyKey struct{}

// keepReply takes a successful body before the generated client can decode it. The generated
// types drop fields that are new to them, and people are shown Google's JSON whole.
type keepReply struct{ next http.RoundTripper }

func (k keepReply) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := k.next.RoundTrip(request)
	kept, wanted := request.Context().Value(replyKey{}).(*reply)
	if err != nil || !wanted || response.StatusCode != http.StatusOK {
		return response, err
	}
	defer response.Body.Close()
	var body bytes.Buffer
	if _, err := body.ReadFrom(response.Body); err != nil {
		return nil, err
	}
	kept.body, kept.simulated = body.Bytes(), response.Header.Get("X-Simulated") != ""
	emptied := *response
	emptied.Body = io.NopCloser(strings.NewReader("{}"))
	return &emptied, nil
}

// generatedCall is any call that the generated clients build.
type generatedCall[Call, Result any] interface {
	Context(context.Context) Call
	Do(...googleapi.CallOption) (Result, error)
}

type sender func(context.Context) error

func via[Call generatedCall[Call, Result], Result any](call Call) sender {
	return func(ctx context.Context) error {
		_, err := call.Context(ctx).Do()
		return err
	}
}

// send makes whichever of the two calls belongs to the configured version.
func (c *Client) send(ctx context.Context, inStable, inAlpha sender) (reply, error) {
	call := inAlpha
	if c.api == fleet.V2 {
		call = inStable
	}
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	var kept reply
	if err := call(context.WithValue(ctx, replyKey{}, &kept)); err != nil {
		return reply{}, classify(err)
	}
	return kept, nil
}

func decode[T any](body []byte) (T, error) {
	var value T
	if err := json.Unmarshal(body, &value); err != nil {
		return value, unreadable(err)
	}
	return value, nil
}
