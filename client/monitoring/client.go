// Package monitoring reads metric descriptors and time series from Cloud Monitoring.
package monitoring

import (
	"context"
	"fmt"
	"strconv"

	api "google.golang.org/api/monitoring/v3"

	"tpuboard/client"
	"tpuboard/internal/fleet"
)

var service = client.Service{Title: "Cloud Monitoring API", Name: "monitoring.googleapis.com"}

// Role lets an account read metrics.
const Role = "roles/monitoring.viewer"

// UnknownMetric marks a refusal of a metric, or of a resource or label that it does not have.
const UnknownMetric fleet.Subkind = "unknown-metric"

// Client is safe for concurrent use.
type Client struct {
	caller   *client.Caller
	projects *api.ProjectsService
}

func New(ctx context.Context, opts client.Options) (*Client, error) {
	caller := client.NewCaller(opts, service, classifyText)
	generated, err := api.NewService(ctx, caller.ServiceOptions()...)
	if err != nil {
		return nil, fmt.Errorf("set up the %s: %w", service.Title, err)
	}
	return &Client{caller: caller, projects: generated.Projects}, nil
}

func classifyText(e client.Evidence) (kind fleet.Kind, subkind fleet.Subkind, subject string) {
	switch {
	case e.Says("cannot find metric(s)", "valid combination of metric and monitored resource"): // the first is a 404, but the project is found
		return fleet.Invalid, UnknownMetric, ""
	case e.Says("quota exceeded"):
		return fleet.RateLimit, "", ""
	}
	return "", "", ""
}

// Advise says what to do about a failed read.
func Advise(e *fleet.Error, project string) fleet.Advice {
	if e.Subkind == UnknownMetric {
		return fleet.Advice{Title: "Google refused a metric that it lists", Next: "tpuboard looks the metrics up again at its next try. If this lasts, Google has changed one of them."}
	}
	return service.Advise(e, project, Role)
}

// Descriptor describes one metric.
type Descriptor struct {
	Type      string   `json:"type"`
	Kind      string   `json:"metricKind"`
	ValueType string   `json:"valueType"`
	Unit      string   `json:"unit"`
	Resources []string `json:"monitoredResourceTypes"`
	Metadata  struct {
		IngestDelay string `json:"ingestDelay"`
	} `json:"metadata"`
}

// Descriptors lists the metrics whose type starts with a prefix, whether or not they have data.
func (c *Client) Descriptors(ctx context.Context, project, prefix string) (all []Descriptor, err error) {
	list := c.projects.MetricDescriptors.List("projects/" + project).Filter("metric.type = starts_with(" + strconv.Quote(prefix) + ")")
	err = c.caller.EachPage(ctx, client.Paged(list), func(reply client.Reply) (string, error) {
		page, err := client.Decode[struct {
			Descriptors []Descriptor `json:"metricDescriptors"`
			Next        string       `json:"nextPageToken"`
		}](reply.Body)
		all = append(all, page.Descriptors...)
		return page.Next, err
	})
	return all, err
}
