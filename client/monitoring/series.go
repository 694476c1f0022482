package monitoring

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"tpuboard/client"
)

// Function combines values, both within a period and across the series of a group.
type Function string

const (
	Max  Function = "MAX"
	Min  Function = "MIN"
	Mean Function = "MEAN"
	Sum  Function = "SUM"
)

// Query selects the series of one metric in one project. Google bills each series that it returns.
type Query struct {
	Project, Metric, Resource string
	// Start is excluded, and End included. Periods are counted back from End, and a point has the time of its period's end.
	Start, End time.Time
	Period     time.Duration
	Combine    Function
	// ByResource and ByMetric are the labels that tell the groups apart. Other labels vanish.
	ByResource, ByMetric []string
}

// Series has its points newest first.
type Series struct {
	Resource, Metric map[string]string // labels
	Points           []Point
}

type Point struct {
	Time  time.Time
	Value float64
}

// pointsPerPage is half of Google's most, so that a page of a back-fill arrives well within a call's time.
const pointsPerPage = 50_000

// Each holds one series in memory at a time. It joins one that goes on from a page to the next, but
// Google promises no order, so the same labels may come again. It can fail after some visits.
// If partial is set, Google has said that some data may be missing.
func (c *Client) Each(ctx context.Context, q Query, visit func(Series)) (partial bool, err error) {
	var held *Series
	var unreadable error
	err = c.caller.EachItem(ctx, c.pager(q), client.Items{
		Key: "timeSeries",
		Visit: func(document []byte, _ uint64, _ bool) {
			next, err := decodeSeries(document)
			switch {
			case err != nil:
				unreadable = err
			case held == nil:
				held = &next
			case maps.Equal(held.Resource, next.Resource) && maps.Equal(held.Metric, next.Metric):
				held.Points = append(held.Points, next.Points...)
			default:
				visit(*held)
				held = &next
			}
		},
		EndPage: func(rest client.Reply) (string, error) {
			page, err := client.Decode[struct {
				Next        string            `json:"nextPageToken"`
				Errors      []json.RawMessage `json:"executionErrors"`
				Unreachable []string          `json:"unreachable"`
			}](rest.Body)
			partial = partial || len(page.Errors)+len(page.Unreachable) > 0
			return page.Next, cmp.Or(unreadable, err)
		},
	})
	if err == nil && held != nil {
		visit(*held)
	}
	return partial, err
}

func (c *Client) pager(q Query) client.Pager {
	// Without the first term, a project that scopes the metrics of others returns theirs too, and pays for them.
	filter := fmt.Sprintf("project = %q AND metric.type = %q AND resource.type = %q", q.Project, q.Metric, q.Resource)
	list := c.projects.TimeSeries.List("projects/" + q.Project).View("FULL").PageSize(pointsPerPage).Filter(filter).
		IntervalStartTime(q.Start.UTC().Format(time.RFC3339)).IntervalEndTime(q.End.UTC().Format(time.RFC3339)).
		AggregationAlignmentPeriod(fmt.Sprintf("%ds", int64(q.Period.Seconds()))).
		AggregationPerSeriesAligner("ALIGN_" + string(q.Combine)).AggregationCrossSeriesReducer("REDUCE_" + string(q.Combine)).
		AggregationGroupByFields(slices.Concat(fields("resource", q.ByResource), fields("metric", q.ByMetric))...)
	return func(token string) client.Call {
		if token != "" {
			list.PageToken(token)
		}
		return client.Via(list)
	}
}

func fields(of string, labels []string) (paths []string) {
	for _, label := range labels {
		paths = append(paths, of+".label."+strconv.Quote(label))
	}
	return paths
}
