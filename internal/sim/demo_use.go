package sim

import (
	"cmp"
	"path"
	"time"

	"tpuboard/internal/sim/history"
)

// demoStory is what the metrics and logs of one of the demo's resources show. Those without one are busy.
type demoStory struct {
	use    Use
	script Script
}

func demoStories() map[string]demoStory {
	const h = time.Hour
	return map[string]demoStory{
		"vit-22b-distill":    {use: Use{State: Idle, Ago: 47 * h}},
		"protein-fold-v3":    {use: Use{State: Idle, Ago: 21 * h}},
		"kernel-dev":         {use: Use{State: Idle, Ago: 14 * h}},
		"reward-model-9b":    {use: Use{State: Idle, Ago: 9 * h}, script: demoFailure()},
		"asr-multilingual":   {use: Use{State: Idle, Ago: 3 * h, Workers: []int{2}}},
		"caption-batch":      {use: Use{State: Silent, Ago: 5 * h, Workers: []int{5}}},
		"embeddings-refresh": {use: Use{State: Idle, Ago: 16 * h, For: 7 * h}},
		"debug-vision":       {use: Use{State: Busy, Percent: 6, Ago: 11 * h}},
		"moe-64e-pretrain":   {script: demoTraining()},
		"dense-27b-pretrain": {script: demoTraining()},
	}
}

func demoFailure() Script {
	return Script{Outcome: ScriptFailed, Takes: 4 * time.Minute, Lines: []string{
		"Successfully installed jax jaxlib libtpu",
		"Restoring the latest checkpoint",
		"Traceback (most recent call last):",
		`  File "/opt/train.py", line 212, in <module>`,
		"FileNotFoundError: no checkpoint under gs://lab-research-checkpoints/reward-model-9b",
	}}
}

func demoTraining() Script {
	return Script{Outcome: ScriptRunning, Takes: 10 * time.Minute, Lines: []string{
		"Successfully installed jax jaxlib libtpu", "Restored the checkpoint of step 41000", "step 41100 loss 2.214", "step 41200 loss 2.209",
	}}
}

// keepsStory returns how much longer a job must run, so that a visitor finds its story.
func (d *demo) keepsStory(j *job) time.Duration {
	if _, ok := demoStories()[j.id]; !ok {
		return 0
	}
	return d.shown.Add(24 * time.Hour).Sub(d.sim.now)
}

// minimumAge leaves time for the resource to have been busy before its story began.
func (story demoStory) minimumAge() time.Duration {
	if story.use.Ago == 0 {
		return 0
	}
	return story.use.Ago + 8*time.Hour
}

// tellDemoStory does nothing for a resource that has no story.
func (s *Sim) tellDemoStory(name string) {
	story := demoStories()[path.Base(name)]
	var err error
	if story.use.State != "" {
		err = s.setUse(name, story.use, s.demo.shown)
	}
	if story.script.Outcome != "" {
		err = cmp.Or(err, s.setScript(name, story.script))
	}
	if err != nil {
		panic("sim: the demo's own story was refused: " + err.Error())
	}
}

// teamAddress is who makes a team's resources. Serving is deployed by a service account, and what has no team has no known creator.
func teamAddress(team string) string {
	switch team {
	case "":
		return ""
	case "serving":
		return "deployer@lab-prod.iam.gserviceaccount.com"
	}
	return team + "@example.org"
}

// idleOneInTen makes every tenth of a sized fleet's running resources idle, for 3 to 26 hours. It draws no random number, so the fleet stays the same.
func (s *Sim) idleOneInTen(name string, n int) {
	if mixed := history.Mix(s.seed, uint64(n)); mixed%10 == 0 {
		_ = s.setUse(name, Use{State: Idle, Ago: time.Duration(3+mixed/10%24) * time.Hour}, s.now) // It has just been placed.
	}
}
