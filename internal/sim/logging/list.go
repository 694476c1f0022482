package logging

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
	"slices"
	"strings"
	"time"

	"tpuboard/internal/sim/filter"
	"tpuboard/internal/sim/history"
)

const (
	maxResources = 100
	maxFilter    = 20_000
)

// Request is the body of entries.list.
type Request struct {
	ResourceNames []string `json:"resourceNames"`
	Filter        string   `json:"filter"`
	OrderBy       string   `json:"orderBy"`
	PageSize      int      `json:"pageSize"`
	PageToken     string   `json:"pageToken"`
}

// Projects returns the ids or numbers of the projects that the request names.
func (r Request) Projects() (projects []string, err error) {
	if len(r.ResourceNames) == 0 || len(r.ResourceNames) > maxResources {
		return nil, fmt.Errorf("resource_names must hold from 1 to %d names", maxResources)
	}
	for _, name := range r.ResourceNames {
		project, ok := strings.CutPrefix(name, "projects/")
		if !ok || project == "" || strings.Contains(project, "/") {
			return nil, fmt.Errorf("the simulator reads the logs of projects/PROJECT, not of %q", name)
		}
		projects = append(projects, project)
	}
	return projects, nil
}

// Call is one API request, with all that its answer depends on.
type Call struct {
	Request
	Projects    []*history.Project
	Callers     map[string]history.Caller
	Now         time.Time
	Quirks      Quirks
	RepeatToken bool

	filter *filter.Filter
	found  []*entry
}

// position is the last entry that was sent.
type position struct {
	Time     time.Time
	InsertID string
	Searched bool // the empty page that precedes the next real one has been sent
	Request  uint64
}

type page struct {
	Entries []*entry `json:"entries,omitempty"`
	Token   string   `json:"nextPageToken,omitempty"`
}

// List answers entries.list. Every error is an invalid argument.
func (c *Call) List() ([]byte, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	from, err := c.position()
	if err != nil {
		return nil, err
	}
	if c.Quirks.EmptyPages && !from.Searched {
		from.Searched = true
		return encode(page{Token: c.token(&from)}), nil
	}
	for _, p := range c.Projects {
		c.findAuditEntries(p)
		c.findWorkerEntries(p)
	}
	if from.InsertID != "" {
		last := &entry{Timestamp: from.Time, InsertID: from.InsertID}
		c.found = slices.DeleteFunc(c.found, func(e *entry) bool { return c.compare(e, last) <= 0 })
	}
	slices.SortFunc(c.found, c.compare)
	var next *position
	if size := min(cmp.Or(c.PageSize, 50), cmp.Or(c.Quirks.PageSize, 1000)); len(c.found) > size {
		c.found = c.found[:size]
		next = &position{Time: c.found[size-1].Timestamp, InsertID: c.found[size-1].InsertID}
	}
	return encode(page{c.found, c.token(next)}), nil
}

func (c *Call) check() (err error) {
	switch {
	case c.PageSize < 0:
		return errors.New("page_size must not be negative")
	case !slices.Contains([]string{"", "timestamp asc", "timestamp desc"}, c.OrderBy):
		return errors.New(`order_by must be "timestamp asc" or "timestamp desc"`)
	case len(c.Filter) > maxFilter:
		return fmt.Errorf("the filter is longer than %d characters", maxFilter)
	}
	if c.filter, err = filter.Parse(c.Filter); err != nil {
		return fmt.Errorf("Unparseable filter: %w", err)
	}
	for _, comparison := range c.filter.Comparisons() {
		if root, _, _ := strings.Cut(comparison.Field, "."); !slices.Contains(entryFields, root) {
			return fmt.Errorf("Field not found: '%s'.", root)
		}
	}
	return nil
}

func (c *Call) compare(a, b *entry) int {
	order := cmp.Or(a.Timestamp.Compare(b.Timestamp), strings.Compare(a.InsertID, b.InsertID))
	if c.OrderBy == "timestamp desc" {
		return -order
	}
	return order
}

// readable reports whether what was written at a time has arrived, and has not yet expired.
func (c *Call) readable(written time.Time, retention time.Duration) bool {
	age := c.Now.Sub(written)
	return age >= c.Quirks.Late && age <= retention
}

// offer keeps an entry if it passes the filter.
func (c *Call) offer(e *entry) {
	e.Timestamp = e.Timestamp.UTC()
	e.Received = e.Timestamp.Add(c.Quirks.Late)
	if c.filter.Matches(e.field) {
		c.found = append(c.found, e)
	}
}

func (c *Call) digest() uint64 {
	request, h := c.Request, fnv.New64a()
	request.PageToken = ""
	_, _ = h.Write(encode(request)) // A hash never fails.
	return h.Sum64()
}

func (c *Call) position() (at position, err error) {
	if c.PageToken == "" {
		return at, nil
	}
	text, err := base64.RawURLEncoding.DecodeString(c.PageToken)
	if err != nil || json.Unmarshal(text, &at) != nil || at.Request != c.digest() {
		return at, errors.New("page_token doesn't match arguments from the request")
	}
	return at, nil
}

// token returns "" if there is no next page.
func (c *Call) token(next *position) string {
	if c.RepeatToken && c.PageToken != "" {
		return c.PageToken
	}
	if next == nil {
		return ""
	}
	next.Request = c.digest()
	return base64.RawURLEncoding.EncodeToString(encode(next))
}
