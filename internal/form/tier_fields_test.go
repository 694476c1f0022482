package form

import (
	"maps"
	"testing"

	"tpuboard/internal/fleet"
	"tpuboard/internal/tpuspec"
)

func TestNoTierSendsAnothersFields(t *testing.T) {
	own := map[fleet.Tier]Draft{
		fleet.FlexStart: {fleet.FieldRunTime: "2h"}, fleet.Guaranteed: {fleet.FieldMinDuration: "1h"}, fleet.Reserved: {fleet.FieldReservation: "ours", fleet.FieldBound: "on"},
	}
	for _, tier := range fleet.Tiers() {
		clean, cluttered := with(own[tier]), with(nil)
		for _, fields := range own {
			maps.Copy(cluttered, fields)
		}
		clean[fleet.FieldTier], cluttered[fleet.FieldTier] = string(tier), string(tier)
		want, _ := clean.Spec(clock)
		got, problems := cluttered.Spec(clock)
		requeued, _ := cluttered.Terms(want, clock)
		if len(problems) > 0 || !tpuspec.Equivalent(got, want) || !tpuspec.Equivalent(requeued, want) || len(cluttered.Unsent()) != 4-len(own[tier]) {
			t.Errorf("%s: %s %v", tier, tpuspec.Raw(got), problems)
		}
	}
}

func TestACopyKeepsARunTimeThatItHadOnAnotherTier(t *testing.T) {
	original, _ := with(Draft{fleet.FieldTier: "flex-start", fleet.FieldRunTime: "2h"}).Spec(clock)
	original.ProvisioningModel = ""
	draft, _ := Fill(with(nil).Target(), original, tpuspec.V2Alpha1)
	got, problems := draft.Spec(clock)
	if len(problems) > 0 || !tpuspec.Equivalent(got, original) || draft.OnlyTier(fleet.FieldRunTime) != "" {
		t.Errorf("%s %v", tpuspec.Raw(got), problems)
	}
}
