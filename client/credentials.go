package client

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"

	"tpuboard/internal/fleet"
)

// credentials signs calls with Application Default Credentials. It looks them up again after a
// rejection, so that signing in on the server takes effect without a restart.
type credentials struct {
	next http.RoundTripper

	mu           sync.Mutex
	tokens       oauth2.TokenSource
	quotaProject string
}

func (c *credentials) RoundTrip(request *http.Request) (*http.Response, error) {
	tokens, quotaProject, err := c.find()
	if err != nil {
		return nil, &fleet.Error{Kind: fleet.Unauthenticated, Subkind: NoCredentials, Message: err.Error(), Upstream: true}
	}
	token, err := tokens.Token()
	if err != nil {
		c.forget()
		return nil, tokenError(err)
	}
	request = request.Clone(request.Context())
	token.SetAuthHeader(request)
	if quotaProject != "" {
		request.Header.Set("X-Goog-User-Project", quotaProject)
	}
	response, err := c.next.RoundTrip(request)
	if err == nil && response.StatusCode == http.StatusUnauthorized {
		c.forget()
	}
	return response, err
}

func (c *credentials) find() (oauth2.TokenSource, string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.tokens != nil {
		return c.tokens, c.quotaProject, nil
	}
	// The token source outlives the call that first needs it.
	ctx := context.WithValue(context.Background(), oauth2.HTTPClient, &http.Client{Timeout: 20 * time.Second})
	found, err := google.FindDefaultCredentials(ctx, "https://www.googleapis.com/auth/cloud-platform")
	if err != nil {
		return nil, "", err
	}
	var file struct {
		QuotaProject string `json:"quota_project_id"`
	}
	_ = json.Unmarshal(found.JSON, &file) // a VM's credentials have no file
	c.tokens, c.quotaProject = found.TokenSource, cmp.Or(os.Getenv("GOOGLE_CLOUD_QUOTA_PROJECT"), file.QuotaProject)
	return c.tokens, c.quotaProject, nil
}

func (c *credentials) forget() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.tokens = nil
}

func tokenError(err error) *fleet.Error {
	kind := fleet.Unauthenticated
	refusal, answered := errors.AsType[*oauth2.RetrieveError](err)
	_, offline := errors.AsType[*url.Error](err)
	// For a service-account key, oauth2 flattens a network error into this text.
	offline = offline || !answered && strings.Contains(err.Error(), "cannot fetch token")
	if offline || answered && refusal.Response.StatusCode >= 500 {
		kind = fleet.Unavailable
	}
	return &fleet.Error{Kind: kind, Message: err.Error(), Upstream: true}
}
