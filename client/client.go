// Package client is what all of Google's APIs share: transport, credentials, paging and the error envelope.
package client

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"google.golang.org/api/googleapi"
	"google.golang.org/api/option"
)

type Options struct {
	Endpoint      string // empty: Google's
	NoCredentials bool
	CallTimeout   time.Duration // for one call or one page; default 30s
	// Now is the clock by which a budget of calls is kept. The default is the system's.
	Now func() time.Time

	shared http.RoundTripper
}

// Shared returns options whose callers all use one transport, and so one set of credentials.
func (o Options) Shared() Options {
	o.shared = o.transport()
	return o
}

func (o Options) transport() http.RoundTripper {
	if o.shared != nil {
		return o.shared
	}
	var transport http.RoundTripper = &http.Transport{
		Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, MaxIdleConnsPerHost: 64, IdleConnTimeout: 90 * time.Second,
		// A list that waits for the store would otherwise take in 4 MB meanwhile.
		HTTP2: &http.HTTP2Config{SendPingTimeout: 30 * time.Second, MaxReceiveBufferPerStream: 512 << 10},
	}
	if !o.NoCredentials {
		transport = &credentials{next: transport}
	}
	return transport
}

// Caller makes the calls of one API, and gives every failure a kind.
type Caller struct {
	service    Service
	classifier Classifier
	timeout    time.Duration
	options    []option.ClientOption
	http       *http.Client
}

// NewCaller looks for no credentials yet, so that a server can start without them and say what is missing.
func NewCaller(opts Options, service Service, classifier Classifier) *Caller {
	transport := opts.transport()
	httpClient := &http.Client{
		Transport: keepReply{next: transport},
		// A redirect would carry the token to another host, or repeat a reset.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	options := []option.ClientOption{option.WithHTTPClient(httpClient)}
	if opts.Endpoint != "" {
		options = append(options, option.WithEndpoint(strings.TrimSuffix(opts.Endpoint, "/")+"/"))
	}
	return &Caller{service: service, classifier: classifier, timeout: cmp.Or(opts.CallTimeout, 30*time.Second), options: options, http: httpClient}
}

// ServiceOptions make one of Google's generated services send its calls through this caller.
func (c *Caller) ServiceOptions() []option.ClientOption { return c.options }

// Reply is the body of a successful call, as Google sent it.
type Reply struct {
	Body      []byte
	Simulated bool
}

// Call makes one HTTP request. Pass it to Caller.Send to get the reply.
type Call func(context.Context) error

// generatedCall is any call that the generated clients build.
type generatedCall[Self, Result any] interface {
	Context(context.Context) Self
	Do(...googleapi.CallOption) (Result, error)
}

func Via[Generated generatedCall[Generated, Result], Result any](call Generated) Call {
	return func(ctx context.Context) error {
		_, err := call.Context(ctx).Do()
		return err
	}
}

func (c *Caller) Send(ctx context.Context, call Call) (Reply, error) {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	return c.send(ctx, call, func(body io.Reader, _ bool) ([]byte, error) { return io.ReadAll(body) })
}

// bodyReader reads a successful body to its end, and returns what to keep of it.
type bodyReader func(body io.Reader, simulated bool) ([]byte, error)

func (c *Caller) send(ctx context.Context, call Call, read bodyReader) (Reply, error) {
	kept := keptReply{read: read}
	err := call(context.WithValue(ctx, replyKey{}, &kept))
	if errors.Is(err, context.Canceled) && ctx.Err() != nil {
		err = context.Cause(ctx) // which HTTP/2 does not pass on
	}
	if err != nil {
		return Reply{}, c.classify(err)
	}
	return kept.Reply, nil
}

type replyKey struct{}

type keptReply struct {
	Reply
	read bodyReader
}

// keepReply takes a successful body before the generated client can decode it. The generated
// types drop fields that are new to them, and people are shown Google's JSON whole.
type keepReply struct{ next http.RoundTripper }

func (k keepReply) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := k.next.RoundTrip(request)
	kept, wanted := request.Context().Value(replyKey{}).(*keptReply)
	if err != nil || !wanted || response.StatusCode != http.StatusOK {
		return response, err
	}
	defer response.Body.Close()
	kept.Simulated = response.Header.Get("X-Simulated") != ""
	if kept.Body, err = kept.read(response.Body, kept.Simulated); err != nil {
		return nil, err
	}
	emptied := *response
	emptied.Body = io.NopCloser(strings.NewReader("{}"))
	return &emptied, nil
}

func Decode[T any](body []byte) (T, error) {
	var value T
	if err := json.Unmarshal(body, &value); err != nil {
		return value, Unreadable(err)
	}
	return value, nil
}
