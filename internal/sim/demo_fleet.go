package sim

import (
	"strings"
	"time"
)

const (
	research = "lab-research"
	prod     = "lab-prod"
	sandbox  = "lab-sandbox"

	east5a    = "us-east5-a"
	east5b    = "us-east5-b"
	east1d    = "us-east1-d"
	central1a = "us-central1-a"
	central2b = "us-central2-b"
	west4a    = "us-west4-a"
	europe4a  = "europe-west4-a"
	europe4b  = "europe-west4-b"
)

// profile is a demo job's pattern of life. The number of jobs with each sets the fleet's mix.
type profile int

const (
	steady    profile = iota // runs for days
	churning                 // runs for hours, is taken back, and is soon queued again
	starved                  // large, so it mostly waits
	abandoned                // dead, and nobody's script clears it up
)

type jobPlan struct {
	profile                       profile
	project, zone, id, owner, typ string
	slices                        int
	tier                          tier
}

// typicalWait is for a slice of 16 chips that can be preempted.
func typicalWait(zone string) time.Duration {
	return map[string]time.Duration{
		west4a: 20, central1a: 45, east1d: 70, europe4b: 95, central2b: 120, europe4a: 150, east5a: 190, east5b: 240,
	}[zone] * time.Minute
}

func demoJobs() []jobPlan {
	return []jobPlan{
		{steady, research, east5a, "moe-64e-pretrain", "nlp", "v5p-128", 4, tierReserved},
		{steady, research, east5b, "dense-27b-pretrain", "nlp", "v6e-64", 3, tierReserved},
		{steady, research, central2b, "video-diffusion-xl", "vision", "v4-64", 2, tierOnDemand},
		{steady, research, europe4b, "protein-fold-v3", "bio", "v5p-64", 1, tierGuaranteed},
		{steady, research, east1d, "reward-model-9b", "rl", "v6e-32", 1, tierOnDemand},
		{steady, research, central2b, "vit-22b-distill", "vision", "v4-128", 1, tierOnDemand},
		{steady, research, europe4a, "asr-multilingual", "speech", "v6e-16", 1, tierOnDemand},
		{steady, research, central1a, "tokenizer-ablation", "nlp", "v5litepod-16", 1, tierOnDemand},
		{steady, research, europe4a, "bert-baselines", "nlp", "v3-32", 1, tierOnDemand},
		{steady, prod, east1d, "ranker-daily-train", "recsys", "v6e-32", 2, tierReserved},
		{steady, prod, east1d, "embeddings-refresh", "recsys", "v6e-16", 1, tierReserved},
		{steady, prod, west4a, "chat-serve-us", "serving", "v5litepod-8", 1, tierGuaranteed},
		{steady, prod, west4a, "chat-serve-canary", "serving", "v5litepod-4", 1, tierOnDemand},
		{steady, prod, europe4b, "chat-serve-eu", "serving", "v5litepod-8", 1, tierGuaranteed},
		{steady, prod, central1a, "caption-batch", "vision", "v5litepod-32", 1, tierOnDemand},
		{steady, prod, europe4a, "tts-serve-eu", "speech", "v6e-8", 1, tierOnDemand},
		{steady, prod, east5b, "safety-classifier", "evals", "v6e-8", 1, tierOnDemand},
		{steady, sandbox, central1a, "jax-nightly-ci", "infra", "v5litepod-4", 1, tierOnDemand},
		{steady, sandbox, central1a, "notebook-shared", "infra", "v2-8", 1, tierOnDemand},

		{churning, research, east5b, "Llama-3.1-8B-sft", "nlp", "v6e-32", 1, tierSpot},
		{churning, research, east5b, "long-context-128k", "nlp", "v6e-64", 1, tierSpot},
		{churning, research, east5a, "grpo-math-7b", "rl", "v5p-32", 1, tierSpot},
		{churning, research, east5a, "dpo-chat-27b", "rl", "v5p-64", 1, tierFlexStart},
		{churning, research, east5a, "scaling-law-1b", "nlp", "v6e-16", 1, tierFlexStart},
		{churning, research, east1d, "ppo-rollouts", "rl", "v6e-16", 4, tierSpot},
		{churning, research, east1d, "lr-sweep-a", "nlp", "v6e-8", 1, tierSpot},
		{churning, research, east1d, "lr-sweep-b", "nlp", "v6e-8", 1, tierSpot},
		{churning, research, central2b, "siglip-so400m", "vision", "v4-32", 1, tierSpot},
		{churning, research, central2b, "mae-probe", "vision", "v4-8", 1, tierBestEffort},
		{churning, research, central2b, "world-model-atari", "rl", "v4-16", 1, tierSpot},
		{churning, research, europe4a, "codec-24khz", "speech", "v6e-16", 1, tierSpot},
		{churning, research, europe4a, "depth-anything-ft", "vision", "v6e-32", 1, tierSpot},
		{churning, research, europe4b, "docking-screen", "bio", "v5litepod-64", 1, tierSpot},
		{churning, research, europe4b, "genome-lm-3b", "bio", "v5p-32", 2, tierSpot},
		{churning, research, central1a, "data-mix-ablation", "nlp", "v5litepod-32", 1, tierSpot},
		{churning, research, west4a, "sae-features-l20", "evals", "v5litepod-16", 1, tierFlexStart},
		{churning, prod, west4a, "nightly-evals", "evals", "v5litepod-16", 1, tierSpot},
		{churning, prod, west4a, "ocr-backfill", "vision", "v5litepod-32", 1, tierSpot},
		{churning, prod, central1a, "transcribe-backlog", "speech", "v5litepod-16", 1, tierSpot},
		{churning, prod, east5b, "retrieval-index", "recsys", "v6e-16", 1, tierSpot},
		{churning, prod, europe4a, "translate-distill", "nlp", "v6e-32", 1, tierSpot},
		{churning, sandbox, east1d, "pallas-kernels", "infra", "v6e-4", 1, tierSpot},
		{churning, sandbox, east5b, "vllm-bench", "serving", "v6e-8", 1, tierSpot},
		{churning, sandbox, west4a, "int8-quant-trial", "serving", "v5litepod-8", 1, tierSpot},
		{churning, sandbox, europe4a, "resnet-smoke", "vision", "v3-8", 1, tierBestEffort},
		{churning, sandbox, central1a, "orbax-restore-test", "infra", "v5p-8", 1, tierSpot},
		{churning, sandbox, europe4b, "lora-playground", "nlp", "v5litepod-4", 1, tierSpot},

		{starved, research, east5b, "dense-70b-pretrain", "nlp", "v6e-256", 2, tierSpot},
		{starved, research, east5a, "moe-256e-trial", "nlp", "v5p-512", 1, tierSpot},
		{starved, research, europe4a, "video-tokenizer", "vision", "v6e-128", 1, tierSpot},
		{starved, research, central2b, "selfplay-league", "rl", "v4-256", 1, tierSpot},
		{starved, prod, east5a, "ranker-full-retrain", "recsys", "v6e-128", 1, tierFlexStart},
		{starved, research, europe4b, "cryo-em-denoise", "bio", "v5p-256", 1, tierSpot},

		{abandoned, research, east5b, "dense-27b-pretrain-old", "nlp", "v6e-128", 1, tierSpot},
		{abandoned, research, east5a, "rlhf-rerun-2", "rl", "v5p-128", 1, tierSpot},
		{abandoned, research, central2b, "clip-repro", "vision", "v4-32", 1, tierOnDemand},
		{abandoned, research, europe4a, "whisper-ft-tmp", "speech", "v6e-64", 1, tierSpot},
		{abandoned, prod, east1d, "ranker-loadtest", "recsys", "v6e-64", 2, tierOnDemand},
		{abandoned, sandbox, central1a, "hello-tpu", "infra", "v5litepod-8", 1, tierSpot},
		{abandoned, sandbox, west4a, "test-do-not-use", "", "v5litepod-16", 1, tierSpot},
	}
}

func (p jobPlan) seed() Seed {
	seed := Seed{Type: p.typ, Tier: string(p.tier), Slices: p.slices, RunFor: 8 * time.Hour, Creator: teamAddress(p.owner)}
	if p.owner != "" {
		seed.Labels = map[string]string{"owner": p.owner, "env": strings.TrimPrefix(p.project, "lab-")}
	}
	if p.tier == tierReserved {
		seed.Reservation = demoReservation(p.project, p.zone)
	}
	if p.profile == starved {
		seed.ValidFor = 18 * time.Hour
	}
	if p.slices > 1 || p.owner == "nlp" || p.owner == "rl" {
		seed.Metadata = map[string]string{"startup-script": "#!/bin/bash\nset -e\npip install -U 'jax[tpu]'\n" +
			"gcloud storage cp gs://" + p.project + "-code/train.py /opt/train.py\n" +
			"python3 /opt/train.py --run " + p.id + " --resume gs://" + p.project + "-checkpoints/" + p.id + "\n"}
	}
	return seed
}

func demoReservation(project, zone string) string {
	return strings.TrimPrefix(project, "lab-") + "-" + zone
}

// demoEnding gives each abandoned job its final state and error.
func (s *Sim) demoEnding(p jobPlan, seed Seed) Seed {
	seed.State = stateFailed
	switch p.id {
	case "rlhf-rerun-2":
		seed.Error = Stockout(p.zone)
	case "clip-repro":
		seed.Error = Internal()
	case "whisper-ft-tmp":
		seed.Error, seed.ValidFor = s.expired(), 6*time.Hour
	case "ranker-loadtest":
		seed.Error = withErrorID(codeExhausted, "You have reached IN_USE_ADDRESSES limit.")
	case "hello-tpu":
		seed.State, seed.Initiator = stateSuspended, byUser
	default:
		seed.State = stateSuspended
	}
	return seed
}

func (s *Sim) placeDemoNodes() {
	const day = 24 * time.Hour
	for _, n := range []struct {
		project, zone, id, owner, typ, state string
		age                                  time.Duration
	}{
		{sandbox, central1a, "dev-box-infra", "infra", "v5litepod-1", stateReady, 23 * day},
		{sandbox, europe4a, "dev-box-speech", "speech", "v3-8", stateStopped, 41 * day},
		{research, central2b, "debug-vision", "vision", "v4-8", stateReady, 6 * day},
		{prod, east1d, "profiler", "serving", "v6e-4", stateReady, 2 * day},
	} {
		if st := s.ensureSite(n.project, n.zone); st.nodes.get(n.id) == nil {
			s.placeNode(st, n.id, Seed{Type: n.typ, State: n.state, Age: n.age, Labels: map[string]string{"owner": n.owner}, Creator: teamAddress(n.owner)})
			s.tellDemoStory(st.name(kindNodes, n.id))
		}
	}
}
