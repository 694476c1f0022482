package app

import (
	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
)

// demoPolicy has a grant, and made-up prices for the demo's hardware that has no list price.
func demoPolicy() *access.Policy {
	return &access.Policy{
		Allowances: []fleet.Allowance{{Project: "lab-sandbox", Tiers: []fleet.Tier{fleet.Spot}}},
		Prices: []fleet.Price{
			{Family: "tpu7x", Tier: fleet.Reserved, USD: 8.40},
			{Family: "tpu7x", Tier: fleet.Spot, USD: 4.80},
			{Family: "v6e", Tier: fleet.Reserved, USD: 1.89},
			{Family: "v6e", Tier: fleet.Spot, Region: "us-east1", USD: 1.35},
			{Family: "v5p", Tier: fleet.Reserved, USD: 2.94},
			{Family: "v5p", Tier: fleet.Guaranteed, USD: 4.20},
			{Family: "v5p", Tier: fleet.Spot, USD: 1.90},
			{Family: "v5e", Tier: fleet.Guaranteed, USD: 1.20},
			{Family: "v5e", Tier: fleet.Spot, USD: 0.60},
			{Family: "v4", Tier: fleet.Spot, USD: 1.30},
			{Family: "v4", Tier: fleet.BestEffort, USD: 0.97},
			{Family: "v3", Tier: fleet.BestEffort, USD: 0.66},
			{Family: "v2", Tier: fleet.OnDemand, USD: 1.13},
		},
	}
}
