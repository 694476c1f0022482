// Package logging reads entries from Cloud Logging, within a budget that leaves most of a project's limit to other tools.
package logging

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	api "google.golang.org/api/logging/v2"

	"tpuboard/client"
	"tpuboard/internal/fleet"
)

var service = client.Service{Title: "Cloud Logging API", Name: "logging.googleapis.com"}

// Role lets an account read the logs.
const Role = "roles/logging.viewer"

// Client is safe for concurrent use. A process has one, since it holds the budget.
type Client struct {
	caller  *client.Caller
	entries *api.EntriesService
	budget  *budget
	// wholePayloads is set once Google has refused a mask that reaches inside protoPayload.
	wholePayloads atomic.Bool
}

// New counts calls on the given clock.
func New(ctx context.Context, opts client.Options, now func() time.Time) (*Client, error) {
	caller := client.NewCaller(opts, service, func(client.Evidence) (fleet.Kind, fleet.Subkind, string) { return "", "", "" })
	generated, err := api.NewService(ctx, caller.ServiceOptions()...)
	if err != nil {
		return nil, fmt.Errorf("set up the %s: %w", service.Title, err)
	}
	return &Client{caller: caller, entries: generated.Entries, budget: newBudget(now)}, nil
}

// Advise says what to do about a failed read.
func Advise(e *fleet.Error, project string) fleet.Advice { return service.Advise(e, project, Role) }

// Query selects entries of one project.
type Query struct {
	Project     string
	Filter      string
	NewestFirst bool
	PageSize    int // default 1,000, which is the most that Google sends
	// Urgent is for a person who is waiting. The call may use the share that is kept for that, and
	// fails with a rate limit if even that is spent. Any other call waits for its turn.
	Urgent bool
}

const largestPage = 1000

// Page is one reply. It may be empty and still have a Next.
type Page struct {
	Entries []Entry `json:"entries"`
	Next    string  `json:"nextPageToken"`
}

// Each follows a query to its end, or until visit returns false. It skips empty pages.
func (c *Client) Each(ctx context.Context, q Query, visit func([]Entry) (more bool)) error {
	seen := map[string]bool{}
	for token := ""; ; {
		page, err := c.Page(ctx, q, token)
		if err != nil {
			return err
		}
		if len(page.Entries) > 0 && !visit(page.Entries) || page.Next == "" {
			return nil
		}
		if seen[page.Next] {
			return repeatedToken()
		}
		token, seen[page.Next] = page.Next, true
	}
}

func repeatedToken() error { return client.Unreadable(errors.New("it repeats a page token")) }

// Page reads one page. The token is empty, or the Next of the same query's previous page.
func (c *Client) Page(ctx context.Context, q Query, token string) (Page, error) {
	if c.wholePayloads.Load() {
		return c.list(ctx, q, token, wideMask)
	}
	page, err := c.list(ctx, q, token, narrowMask)
	if fleet.IsKind(err, fleet.Invalid) {
		// Google does not document whether a mask may name the fields of a payload.
		page, err = c.list(ctx, q, token, wideMask)
		if err == nil {
			c.wholePayloads.Store(true)
		}
	}
	return page, err
}

func (c *Client) list(ctx context.Context, q Query, token string, fields mask) (Page, error) {
	if err := c.budget.take(ctx, q.Project, q.Urgent); err != nil {
		return Page{}, err
	}
	request := &api.ListLogEntriesRequest{
		ResourceNames: []string{"projects/" + q.Project}, Filter: q.Filter, OrderBy: "timestamp asc", PageSize: largestPage, PageToken: token,
	}
	if q.NewestFirst {
		request.OrderBy = "timestamp desc"
	}
	if q.PageSize > 0 {
		request.PageSize = int64(q.PageSize)
	}
	reply, err := c.caller.Send(ctx, client.Via(c.entries.List(request).Fields(fields)))
	if fleet.IsKind(err, fleet.RateLimit) {
		c.budget.pause(q.Project)
	}
	if err != nil {
		return Page{}, err
	}
	page, err := client.Decode[Page](reply.Body)
	if err == nil && token != "" && page.Next == token {
		return Page{}, repeatedToken()
	}
	return page, err
}

// Spare is how many calls that are not urgent could be made now without a wait.
func (c *Client) Spare(project string) int { return c.budget.spare(project) }
