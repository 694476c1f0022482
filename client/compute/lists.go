package compute

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"

	"tpuboard/client"
	"tpuboard/internal/fleet"
)

// listRequest asks for a collection in one zone, or with fleet.AllZones in every zone and region.
type listRequest struct {
	project, zone, collection string
	query                     url.Values
	firstPageOnly             bool
}

// coverage is how much of a list Google answered for.
type coverage struct {
	unreachable []string // zones and regions
	simulated   bool
	cut         bool // there were more pages than were wanted
}

// listRest is a page without its items.
type listRest struct {
	Items map[string]struct {
		Warning warning `json:"warning"`
	} `json:"items"`
	Unreachables  []string `json:"unreachables"`
	Warning       warning  `json:"warning"`
	NextPageToken string   `json:"nextPageToken"`
}

const overheadExceeded = "LIST_OVERHEAD_QUOTA_EXCEED"

func (w warning) meansMissingItems() bool {
	return w.Code == "UNREACHABLE" || w.Code == "PARTIAL_SUCCESS" || w.Code == overheadExceeded
}

// eachListed streams a list. It fails if Google says that items are missing, and not from where. A document is valid only during its visit.
func (c *Client) eachListed(ctx context.Context, list listRequest, visit func(document []byte, digest uint64) error) (coverage, error) {
	path, key := "projects/"+list.project+"/aggregated/"+list.collection, "items/*/"+list.collection
	if list.zone != fleet.AllZones {
		path, key = scopePath(list.project, list.zone)+"/"+list.collection, "items"
	}
	var covered coverage
	var partial warning
	var visitErr error
	err := c.caller.EachItem(ctx, c.pager(http.MethodGet, path, list.query), client.Items{
		Key: key,
		Visit: func(document []byte, digest uint64, _ bool) {
			if visitErr == nil {
				visitErr = visit(document, digest)
			}
		},
		EndPage: func(reply client.Reply) (string, error) {
			page, err := client.Decode[listRest](reply.Body)
			covered.simulated = reply.Simulated
			covered.unreachable = append(covered.unreachable, page.lacking()...)
			if page.Warning.meansMissingItems() && partial.Code != overheadExceeded {
				partial = page.Warning
			}
			if list.firstPageOnly {
				covered.cut, page.NextPageToken = page.NextPageToken != "", ""
			}
			return page.NextPageToken, cmp.Or(visitErr, err)
		},
	})
	return covered, cmp.Or(err, covered.check(partial))
}

// lacking names the places that a page has no answer from. Google writes them with or without their path.
func (p listRest) lacking() (places []string) {
	for _, place := range p.Unreachables {
		places = append(places, fleet.LastSegment(place))
	}
	for scope, list := range p.Items {
		if list.Warning.meansMissingItems() {
			places = append(places, fleet.LastSegment(scope))
		}
	}
	for _, datum := range p.Warning.Data {
		if place := fleet.LastSegment(datum.Value); p.Warning.meansMissingItems() && datum.Key == "scope" {
			places = append(places, place)
		}
	}
	return places
}

func (c coverage) check(partial warning) error {
	failure := &fleet.Error{Kind: fleet.Unavailable, Subkind: PartialList, Upstream: true,
		Message: cmp.Or(partial.Message, "Google's list is incomplete, and does not say which zones it lacks.")}
	unreadable := func(place string) bool {
		return place != "global" && !fleet.ValidZone(place) && !fleet.ValidZone(place+"-a")
	}
	switch {
	case partial.Code == overheadExceeded:
		failure.Kind = fleet.RateLimit
	case partial.Code != "" && len(c.unreachable) == 0, slices.ContainsFunc(c.unreachable, unreadable):
	default:
		return nil
	}
	return failure
}

// lacks reports a zone or region that did not answer, or a zone whose region did not.
func (c coverage) lacks(location string) bool {
	return slices.ContainsFunc(c.unreachable, func(place string) bool { return place == location || place == fleet.Region(location) })
}

// Zones lists those that the project can use.
func (c *Client) Zones(ctx context.Context, project string) (names []string, err error) {
	zones, err := listAll[struct {
		Name string `json:"name"`
	}](ctx, c, "projects/"+project+"/zones", url.Values{"fields": {"nextPageToken,items(name)"}})
	for _, zone := range zones {
		if fleet.ValidZone(zone.Name) {
			names = append(names, zone.Name)
		}
	}
	return names, err
}
