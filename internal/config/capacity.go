package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

type quotaEntry struct {
	Project, Zone, Region, Family, Pool string
	Cores, Requests                     *int
}

type priceEntry struct {
	Project, Family, Region, Tier string
	USD                           *float64
}

type allowanceEntry struct {
	Project             string
	Zones, Types, Tiers words
	Until               string
}

func lower(text string) string { return strings.ToLower(strings.TrimSpace(text)) }

func (s *Serve) limit(entry quotaEntry) (fleet.Limit, error) {
	limit := fleet.Limit{Project: lower(entry.Project), Place: lower(entry.Zone + entry.Region), Regional: entry.Region != ""}
	switch {
	case entry.Zone != "" && entry.Region != "",
		entry.Zone != "" && !fleet.ValidZone(limit.Place),
		limit.Regional && !fleet.ValidZone(limit.Place+"-a"):
		return limit, errors.New("give a zone such as us-east5-a, or a region such as us-east5, or neither")
	case (entry.Cores == nil) == (entry.Requests == nil), *cmp.Or(entry.Cores, entry.Requests) < 0:
		return limit, errors.New("give `cores` or `requests`, from 0 up")
	case entry.Requests != nil:
		limit.Family, limit.Value = fleet.RequestCount, *entry.Requests
		return limit, s.checkWatched("project", cleanList([]string{limit.Project}))
	}
	limit.Pool, limit.Value = fleet.Pool(strings.Replace(text.Keyword(entry.Pool), "spot", "preemptible", 1)), *entry.Cores
	if limit.Pool != fleet.OnDemandPool && limit.Pool != fleet.PreemptiblePool {
		return limit, fmt.Errorf("the pool is on-demand or preemptible, not %q", entry.Pool)
	}
	var err error
	limit.Family, err = quotaFamily(entry.Family)
	return limit, errors.Join(err, s.checkWatched("project", cleanList([]string{limit.Project})))
}

func quotaFamily(typed string) (string, error) {
	family := strings.Replace(text.Keyword(typed), "v5litepod", "v5e", 1)
	if !slices.Contains(fleet.QuotaFamilies(), family) {
		return "", fmt.Errorf("the family is one of %s, not %q", strings.Join(fleet.QuotaFamilies(), ", "), typed)
	}
	return family, nil
}

func tierOf(typed string) (fleet.Tier, error) {
	tier := fleet.Tier(text.Keyword(typed))
	if !slices.Contains(fleet.Tiers(), tier) {
		return "", fmt.Errorf("the tier is one of %v, not %q", fleet.Tiers(), typed)
	}
	return tier, nil
}

func (s *Serve) price(entry priceEntry) (fleet.Price, error) {
	region := lower(entry.Region)
	if entry.USD == nil || *entry.USD < 0 || region != "" && !fleet.ValidZone(region+"-a") {
		return fleet.Price{}, errors.New("give `usd`, the price of a chip-hour, and a region such as us-east5 or none")
	}
	family, errFamily := quotaFamily(entry.Family)
	tier, errTier := tierOf(entry.Tier)
	price := fleet.Price{Project: lower(entry.Project), Family: family, Region: region, Tier: tier, USD: *entry.USD}
	return price, errors.Join(errFamily, errTier, s.checkWatched("project", cleanList([]string{price.Project})))
}

func (s *Serve) allowance(entry allowanceEntry) (a fleet.Allowance, err error) {
	a = fleet.Allowance{Project: lower(entry.Project), Zones: entry.Zones, Types: entry.Types}
	if i := slices.IndexFunc(a.Zones, func(zone string) bool { return !fleet.ValidZone(zone) }); i >= 0 {
		return a, fmt.Errorf("%q is not a zone", a.Zones[i])
	}
	for _, typed := range entry.Tiers {
		tier, err := tierOf(typed)
		if err != nil {
			return a, err
		}
		a.Tiers = append(a.Tiers, tier)
	}
	// A date alone lasts to the end of that day.
	if until := strings.TrimSpace(entry.Until); strings.Contains(until, ":") {
		a.Until, err = text.ParseTime(until, time.UTC)
	} else if until != "" {
		a.Until, err = text.ParseTime(until+" 23:59:59", time.UTC)
	}
	return a, errors.Join(err, s.checkWatched("project", []string{a.Project}))
}
