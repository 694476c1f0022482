package app

import (
	"context"
	"time"

	tpu "google.golang.org/api/tpu/v2alpha1"

	"tpuboard/internal/access"
	"tpuboard/internal/autopilot"
	"tpuboard/internal/sim"
	"tpuboard/internal/text"
	"tpuboard/internal/tpuspec"
)

// startDemoRace gives the demo a race that waits in two zones, and asks in a third later.
func startDemoRace(ctx context.Context, pilot *autopilot.Pilot, now time.Time) error {
	node := &tpu.Node{AcceleratorType: "v6e-32", RuntimeVersion: "v2-alpha-tpuv6e"}
	spec := &tpuspec.Spec{Spot: &tpu.Spot{}, Tpu: &tpu.Tpu{NodeSpec: []*tpu.NodeSpec{{NodeId: sim.DemoRace, Node: node}}}}
	race := tpuspec.NewRace("lab-research", sim.DemoRace, []string{"us-east5-b", "us-east1-d", "europe-west4-a"}, spec, now.Add(3*text.Day), now)
	race.Options[2].After, race.Again = 2*time.Hour, autopilot.DefaultAgain(now)
	_, err := pilot.StartRace(ctx, access.TokenAdmin, race, "")
	return err
}
