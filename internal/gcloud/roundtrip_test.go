package gcloud

import (
	"strings"
	"testing"
	"time"

	tpu "google.golang.org/api/tpu/v2alpha1"
	"pgregory.net/rapid"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
	"tpuboard/internal/tpuspec"
)

type example struct {
	target fleet.Name
	spec   *tpuspec.Spec
	lossy  bool // it has something that gcloud cannot express
}

func TestPrintingAndPastingBackGivesTheSameSpec(t *testing.T) {
	for seed := range 1000 {
		want := examples().Example(seed)
		command, omitted := Command(want.target, want.spec, false)
		got := Read(command, Options{Now: now()})
		if len(got.Requests) != 1 || got.Requests[0].Target != want.target {
			t.Fatalf("seed %d: got [%s] %s from\n%s", seed, summary(got), messages(got), command)
		}
		if want.lossy != (len(omitted) > 0) || want.lossy != (messages(got) != "") {
			t.Fatalf("seed %d: omitted %q and problems %q from\n%s", seed, omitted, messages(got), command)
		}
		if spec := got.Requests[0].Spec; !want.lossy && (!tpuspec.Equivalent(spec, want.spec) || spec.ReservationName != want.spec.ReservationName) {
			t.Fatalf("seed %d: %s\n(-want +got):\n%s", seed, command, specDiff(want.spec, spec))
		}
	}
}

// generator makes random values for the parts of a spec.
type generator struct{ *rapid.T }

func (d generator) boolean() bool { return rapid.Bool().Draw(d.T, "coin") }

func (d generator) sometimes() bool { return rapid.IntRange(0, 3).Draw(d.T, "chance") == 3 }

func (d generator) pick(choices ...string) string {
	return rapid.SampledFrom(choices).Draw(d.T, "choice")
}

func (d generator) word() string {
	return rapid.StringMatching(`[a-z][a-z0-9-]{0,8}`).Draw(d.T, "word")
}

func (d generator) optional(text string) string { return d.pick("", text) }

func (d generator) duration() string {
	return text.GoogleDuration(time.Duration(rapid.IntRange(1, 90_000_000).Draw(d.T, "halves")) * time.Second / 2)
}

func (d generator) time() string {
	return text.GoogleTime(now().Add(text.ReadDuration(d.duration())))
}

// awkwardText favours what a shell, gcloud's lists or the tidying of a paste could mistake.
func (d generator) awkwardText() string {
	piece := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{
		"'", `"`, `\`, "\\\n", "\\ \n", "\n", "\r\n", "\t", " ", "$X", "$(id)", "`", "```", "!", "#", ",", "=", "^", "^~^", "~|;@", "{a,b}", "*",
		"“", "’", "—spot", "\u00a0", "\ufeff", "\n$ ", "\n> ", "<<EOF\n", "\ntpu:\n nodeSpec: []", plain, string(rune(firstMark)),
	}))
	return strings.ReplaceAll(strings.Join(rapid.SliceOfN(piece, 0, 6).Draw(d.T, "text"), ""), "\x00", "")
}

func examples() *rapid.Generator[example] {
	return rapid.Custom(func(t *rapid.T) example {
		d := generator{t}
		target := fleet.Name{
			Project: d.pick("lab", "example.com:lab"), Zone: d.pick("us-east5-a", "us-south1-ai1b"), Collection: fleet.Requests,
			ID: d.pick(d.word(), "Llama-3.1_8B", "-x", "~a+b%20", "create"),
		}
		nodeSpec := &tpu.NodeSpec{NodeId: d.word(), Node: d.node()}
		if d.boolean() {
			nodeSpec.NodeId = ""
			nodeSpec.MultiNodeParams = &tpu.MultiNodeParams{NodeCount: 3, NodeIdPrefix: d.optional(d.word()), WorkloadType: d.optional("AVAILABILITY_OPTIMIZED")}
		}
		spec := d.tier()
		spec.Tpu = &tpu.Tpu{NodeSpec: []*tpu.NodeSpec{nodeSpec}}
		spec.QueueingPolicy = rapid.SampledFrom([]*tpu.QueueingPolicy{
			nil, {ValidAfterDuration: d.duration()}, {ValidUntilDuration: d.duration()}, {ValidAfterTime: d.time()}, {ValidUntilTime: d.time()},
			{ValidInterval: &tpu.Interval{StartTime: d.time(), EndTime: d.time()}}, {ValidInterval: &tpu.Interval{EndTime: d.time()}},
		}).Draw(t, "policy")
		if spec.ReservationName != "" {
			spec.ReservationName = strings.Replace(spec.ReservationName, "ZONE", target.Zone, 1)
		}
		lossy := d.sometimes()
		if lossy {
			d.addInexpressible(spec, nodeSpec)
		}
		return example{target, spec, lossy}
	})
}

func (d generator) tier() *tpuspec.Spec {
	reservation := d.pick("projects/host", "folders/1", "organizations/2") + "/locations/ZONE/reservations/" + d.pick("-", "pool")
	return rapid.SampledFrom([]*tpuspec.Spec{
		{}, {Spot: &tpu.Spot{}}, {ProvisioningModel: "SPOT"}, {BestEffort: &tpu.BestEffort{}, ProvisioningModel: "STANDARD"},
		{Guaranteed: &tpu.Guaranteed{Reserved: d.boolean(), MinDuration: d.optional(d.duration())}},
		{ReservationName: reservation, ProvisioningModel: d.optional("RESERVATION_BOUND")},
		{ReservationName: reservation, Guaranteed: &tpu.Guaranteed{Reserved: true}},
		{ProvisioningModel: "FLEX_START", RunDuration: &tpu.RunDuration{MaxRunDuration: d.duration()}},
	}).Draw(d.T, "tier")
}

func (d generator) network() *tpu.NetworkConfig {
	return &tpu.NetworkConfig{Network: d.optional(d.word()), Subnetwork: d.optional(d.word()), EnableExternalIps: d.boolean()}
}

func (d generator) node() *tpu.Node {
	node := &tpu.Node{
		AcceleratorType: "v6e-8", RuntimeVersion: d.word(), Description: d.awkwardText(), CidrBlock: d.optional("10.1.2.0/29"),
		NetworkConfig: d.network(), AutocheckpointEnabled: d.sometimes(),
		ServiceAccount:         &tpu.ServiceAccount{Email: d.optional("run@lab.iam.gserviceaccount.com")},
		ShieldedInstanceConfig: &tpu.ShieldedInstanceConfig{EnableSecureBoot: d.boolean()},
		Labels:                 map[string]string{}, Metadata: map[string]string{},
	}
	for range rapid.IntRange(0, 3).Draw(d.T, "items") {
		node.Labels[d.word()], node.Metadata[d.word()] = d.pick("", d.word(), "実験"), d.awkwardText()
		node.Tags = append(node.Tags, d.word())
		node.ServiceAccount.Scope = append(node.ServiceAccount.Scope, "https://www.googleapis.com/auth/"+d.word())
		node.DataDisks = append(node.DataDisks, &tpu.AttachedDisk{SourceDisk: d.word(), Mode: d.pick("", "READ_ONLY", "READ_WRITE")})
	}
	if d.boolean() {
		family := rapid.SampledFrom(fleet.Families()).Draw(d.T, "family")
		node.AcceleratorType, node.AcceleratorConfig = "", &tpu.AcceleratorConfig{Type: family.ConfigType, Topology: "2x2x4"}
	}
	if d.sometimes() {
		node.NetworkConfig, node.NetworkConfigs = nil, []*tpu.NetworkConfig{d.network(), d.network()}
	}
	if d.boolean() {
		node.BootDiskConfig = &tpu.BootDiskConfig{CustomerEncryptionKey: &tpu.CustomerEncryptionKey{KmsKeyName: d.word()}, EnableConfidentialCompute: d.boolean()}
	}
	return node
}

func (d generator) addInexpressible(spec *tpuspec.Spec, nodeSpec *tpu.NodeSpec) {
	node := nodeSpec.Node
	changes := []func(){
		func() { spec.RunDuration = &tpu.RunDuration{TerminationTime: d.time()} },
		func() { spec.Tpu.NodeSpec = append(spec.Tpu.NodeSpec, nodeSpec) },
		func() {
			nodeSpec.MultiNodeParams = &tpu.MultiNodeParams{NodeCount: 2, WorkloadType: "THROUGHPUT_OPTIMIZED"}
		},
		func() { node.SchedulingConfig = &tpu.SchedulingConfig{Preemptible: true} },
		func() { node.NetworkConfig, node.NetworkConfigs = &tpu.NetworkConfig{CanIpForward: true}, nil },
		func() { node.NetworkConfig, node.NetworkConfigs = nil, []*tpu.NetworkConfig{{}, {QueueCount: 4}} },
		func() { node.DataDisks = []*tpu.AttachedDisk{{SourceDisk: "d", WorkerIds: []string{"0"}}} },
		func() { node.BootDiskConfig = &tpu.BootDiskConfig{DiskSizeGb: 200} },
		func() { node.BootDiskConfig = &tpu.BootDiskConfig{SourceImage: "image"} },
		func() { node.BootDiskConfig = &tpu.BootDiskConfig{ProvisionedIops: 1} },
		func() { node.BootDiskConfig = &tpu.BootDiskConfig{ProvisionedThroughput: 1} },
		func() { node.BootDiskConfig = &tpu.BootDiskConfig{StoragePool: "pool"} },
		func() { node.BootDiskConfig = &tpu.BootDiskConfig{EnableConfidentialCompute: true} },
		func() { node.Description = "a\x00b" },
	}
	changes[rapid.IntRange(0, len(changes)-1).Draw(d.T, "change")]()
}
