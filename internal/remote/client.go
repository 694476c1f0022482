// Package remote holds the commands that talk to a running server. It knows the JSON API, and nothing else of tpuboard.
package remote

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const (
	callTimeout  = time.Minute
	maxRedirects = 5
)

// Client writes results to Out, and everything else to Err.
type Client struct {
	Out, Err io.Writer

	server *url.URL
	token  string
	http   *http.Client
	// reached is set once a tpuboard has answered, which shows that the address is right.
	reached bool
}

func New(server, token string, out, errs io.Writer) (*Client, error) {
	address, linkToken, err := parseServer(server)
	if err != nil {
		return nil, err
	}
	c := &Client{Out: out, Err: errs, server: address}
	c.http = &http.Client{Timeout: callTimeout, CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
		if !c.isServer(next.URL) || len(earlier) > maxRedirects {
			return http.ErrUseLastResponse // the token goes nowhere else
		}
		return nil
	}}
	c.token, err = parseToken(cmp.Or(strings.TrimSpace(token), linkToken))
	return c, err
}

func (c *Client) isServer(address *url.URL) bool {
	return address.Scheme == c.server.Scheme && strings.EqualFold(address.Host, c.server.Host)
}

// outage is a failure that a restart of the server can cause.
type outage struct{ error }

func (c *Client) get(ctx context.Context, path string, query url.Values, reply any) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.server.String()+"/api/v1"+path+"?"+query.Encode(), nil)
	if err != nil {
		return err
	}
	if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return c.unreachable(err)
	}
	defer response.Body.Close()
	if response.Header.Get("X-Tpuboard") == "" {
		return c.notTpuboard(response)
	}
	c.reached = true
	if response.StatusCode != http.StatusOK {
		return c.refusal(response)
	}
	if err := json.NewDecoder(response.Body).Decode(reply); err != nil {
		return outage{fmt.Errorf("The reply from %s was cut short or is not JSON. Try again.", c.server)}
	}
	return nil
}

func (c *Client) unreachable(err error) error {
	if call, ok := errors.AsType[*url.Error](err); ok {
		err = call.Err
	}
	failure := fmt.Errorf("Cannot reach %s (%s). Check that the server runs, and that --server or TPUBOARD_SERVER is right.", c.server, plain(err.Error()))
	lookup, isLookup := errors.AsType[*net.DNSError](err)
	_, badCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	if !c.reached && (isLookup && lookup.IsNotFound || badCertificate || errors.Is(err, http.ErrSchemeMismatch)) {
		return failure
	}
	return outage{failure}
}

// notTpuboard is for a reply from a proxy, or from some other program.
func (c *Client) notTpuboard(response *http.Response) error {
	status := response.StatusCode
	if target, err := response.Location(); err == nil && !c.isServer(target) {
		return fmt.Errorf("%s redirects to %s, where the token was not sent. If that is tpuboard, give it as --server. If it is a sign-in page, the proxy must let scripts through.",
			c.server, plain(target.Scheme+"://"+target.Host))
	}
	denied := status == http.StatusUnauthorized || status == http.StatusForbidden
	if status >= http.StatusInternalServerError || status == http.StatusTooManyRequests || c.reached && !denied {
		return outage{fmt.Errorf("A proxy at %s answered %d in place of tpuboard, which may be restarting. Try again in a moment.", c.server, status)}
	}
	return fmt.Errorf("%s answered %d, and is not a tpuboard server. Check --server or TPUBOARD_SERVER, and that any proxy lets scripts through.", c.server, status)
}

func (c *Client) refusal(response *http.Response) error {
	var body struct {
		Error      struct{ Message string }
		Candidates []string
	}
	_ = json.NewDecoder(response.Body).Decode(&body) // the status will do without it
	message := plain(cmp.Or(body.Error.Message, "The server answered "+response.Status+"."))
	remedy := "Make one at " + c.server.String() + "/account, and pass it as --token or in TPUBOARD_TOKEN."
	switch status := response.StatusCode; {
	case status == http.StatusUnauthorized && c.token == "":
		return errors.New("The server needs a token. " + remedy)
	case status == http.StatusUnauthorized:
		return errors.New(message + " " + remedy)
	case status >= http.StatusInternalServerError, status == http.StatusTooManyRequests:
		return outage{errors.New(message)}
	}
	for _, candidate := range body.Candidates {
		message += "\n  " + plain(candidate)
	}
	return errors.New(message)
}
