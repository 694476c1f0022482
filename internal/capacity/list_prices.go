package capacity

import (
	"strings"

	"tpuboard/internal/fleet"
)

// PricesAsOf dates the list prices below.
const PricesAsOf = "August 2026 (October 2026 for TPU7x)"

// listPrices are in US dollars for a chip-hour. Where none was found there is none here.
func listPrices() (prices []fleet.Price) {
	add := func(family string, tier fleet.Tier, usd float64, regions string) {
		for region := range strings.FieldsSeq(regions) {
			prices = append(prices, fleet.Price{Family: family, Region: region, Tier: tier, USD: usd})
		}
	}
	add("tpu7x", fleet.OnDemand, 12.00, "us-central1")
	add("tpu7x", fleet.OnDemand, 13.20, "europe-west2")
	add("tpu7x", fleet.FlexStart, 6.00, "us-central1 europe-west2")
	add("v6e", fleet.OnDemand, 2.70, "us-east1 us-east5")
	add("v6e", fleet.OnDemand, 2.97, "europe-west4")
	add("v6e", fleet.OnDemand, 3.24, "asia-northeast1")
	add("v6e", fleet.FlexStart, 1.35, "us-east1 us-east5 europe-west4 asia-northeast1")
	add("v6e", fleet.Spot, 1.4033, "us-east5")
	add("v6e", fleet.Spot, 1.78, "europe-west4")
	add("v5p", fleet.OnDemand, 4.20, "us-east1 us-east5")
	add("v5p", fleet.FlexStart, 2.10, "us-east1 us-east5")
	add("v5e", fleet.OnDemand, 1.20, "us-central1 us-east5 us-west1 us-west4")
	add("v5e", fleet.OnDemand, 1.416, "us-south1")
	add("v5e", fleet.OnDemand, 1.32132, "europe-west1")
	add("v5e", fleet.OnDemand, 1.56, "europe-west4 asia-southeast1")
	add("v5e", fleet.FlexStart, 0.60, "us-central1 us-east5 us-west1 us-west4 us-south1 europe-west1 europe-west4 asia-southeast1")
	add("v5e", fleet.Spot, 0.607, "us-west4")
	add("v4", fleet.OnDemand, 3.22, "us-central2")
	add("v3", fleet.OnDemand, 2.20, "europe-west4")
	add("v3-pod", fleet.OnDemand, 2.00, "europe-west4")
	add("v2", fleet.OnDemand, 1.305, "asia-east1")
	add("v2", fleet.OnDemand, 1.2375, "europe-west4")
	add("v2-pod", fleet.OnDemand, 1.50, "us-central1 europe-west4")
	return prices
}
