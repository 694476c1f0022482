package compute

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"tpuboard/client"
	"tpuboard/internal/computespec"
	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

// TypesByZone lists the sizes that each zone offers, as its machine types tell. With an error it may still return some zones.
func (c *Client) TypesByZone(ctx context.Context, project string) (map[string][]string, error) {
	machines, err := listByZone(ctx, c, project, "machineTypes", url.Values{"filter": {`name eq "(ct|tpu)[0-9].*"`}},
		func(part offerPart) []machineOffer { return part.MachineTypes })
	types := map[string][]string{}
	for zone, offers := range machines {
		if sizes := sizesOf(offers); len(sizes) > 0 {
			types[zone] = sizes
		}
	}
	return types, err
}

type machineOffer struct {
	Name string `json:"name"`
}

// sizesOf leaves out the families that Google lists but creates only for GKE.
func sizesOf(offers []machineOffer) (sizes []string) {
	for _, family := range computespec.Families() {
		for _, size := range family.Types() {
			layout, _ := computespec.LayoutOf(computespec.CollectionFor(size), &computespec.Spec{AcceleratorType: size})
			if slices.Contains(offers, machineOffer{layout.MachineType}) {
				sizes = append(sizes, size)
			}
		}
	}
	slices.SortFunc(sizes, text.CompareNatural)
	return sizes
}

// offerPart is one zone's part of a list of what a project is offered or has reserved.
type offerPart struct {
	MachineTypes       []machineOffer      `json:"machineTypes"`
	Reservations       []reservation       `json:"reservations"`
	FutureReservations []futureReservation `json:"futureReservations"`
	Warning            warning             `json:"warning"`
}

type offerPage struct {
	Items         map[string]offerPart `json:"items"`
	Unreachables  []string             `json:"unreachables"`
	Warning       warning              `json:"warning"`
	NextPageToken string               `json:"nextPageToken"`
}

// listByZone reads an aggregated list. If Google could not reach some zones, it returns the others with an error.
func listByZone[T any](ctx context.Context, c *Client, project, collection string, query url.Values, items func(offerPart) []T) (map[string][]T, error) {
	byZone, partial := map[string][]T{}, false
	err := c.caller.EachPage(ctx, c.pager(http.MethodGet, "projects/"+project+"/aggregated/"+collection, query), func(reply client.Reply) (string, error) {
		page, err := client.Decode[offerPage](reply.Body)
		partial = partial || len(page.Unreachables) > 0 || page.Warning.meansMissingItems()
		for scope, part := range page.Items {
			partial = partial || part.Warning.meansMissingItems()
			if zone, zonal := strings.CutPrefix(scope, "zones/"); zonal && len(items(part)) > 0 {
				byZone[zone] = append(byZone[zone], items(part)...)
			}
		}
		return page.NextPageToken, err
	})
	switch {
	case err != nil:
		return nil, err
	case partial:
		return byZone, &fleet.Error{Kind: fleet.Unavailable, Subkind: PartialList, Upstream: true, Message: "Google's list of " + collection + " lacks some zones."}
	}
	return byZone, nil
}
