package telemetry

import (
	"bytes"
	"fmt"
	"os"
	"testing"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/sim"
	"tpuboard/internal/sim/compute"
	simlogging "tpuboard/internal/sim/logging"
	"tpuboard/store"
)

func labVM(id string) string    { return inLab(fleet.Instances, id).String() }
func labGroup(id string) string { return inLab(fleet.Groups, id).String() }

// eachQuirk runs a test against the mildest and the harshest log.
func eachQuirk(t *testing.T, test func(*auditRig)) {
	t.Parallel()
	byCaller := simlogging.Quirks{NodeEntries: "caller"}
	for name, quirks := range map[string]simlogging.Quirks{"plain": {}, "harsh": simlogging.Harsh(), "nodes by caller": byCaller} {
		t.Run(name, func(t *testing.T) {
			r := newAuditRig(t)
			r.cloud.SetQuirks(sim.Quirks{Logging: quirks})
			test(r)
		})
	}
}

func TestTheFirstStartFindsWhoMadeWhatExists(t *testing.T) {
	eachQuirk(t, func(r *auditRig) {
		const subject = "principal://iam.googleapis.com/locations/global/workforcePools/p/subject/eve@lab.example"
		r.cloud.DescribeCaller(sim.Caller{Email: bob, Alpha: true, UserAgent: "Terraform/1.9 gl-go/1.22"})
		r.cloud.DescribeCaller(sim.Caller{Email: launcher, Via: []string{"Ann@lab.example", "hop@lab.iam.gserviceaccount.com"}})
		r.cloud.DescribeCaller(sim.Caller{Email: "hidden@lab.example", Redacted: true})
		r.cloud.DescribeCaller(sim.Caller{Email: "eve@lab.example", Subject: subject})
		r.must(r.cloud.Put(sim.Seed{Name: labRequest("old"), Creator: ann, Age: 200 * day}))
		r.must(r.cloud.Put(sim.Seed{Name: labRequest("alpha"), Creator: bob, Age: time.Hour}))
		r.must(r.cloud.Put(sim.Seed{Name: labRequest("as-account"), Creator: launcher, Age: time.Minute}))
		r.must(r.cloud.Put(sim.Seed{Name: labRequest("redacted"), Creator: "hidden@lab.example", Age: day}))
		r.must(r.cloud.Put(sim.Seed{Name: labNode("federated"), Creator: "eve@lab.example", Age: day}))
		r.must(r.cloud.Put(sim.Seed{Name: labRequest("unlogged"), Age: day}))
		r.must(r.cloud.Compute.Put(compute.Seed{Name: labGroup("slice"), Creator: ann, Age: 2 * day}))
		r.must(r.cloud.Compute.Put(compute.Seed{Name: labVM("vm"), Creator: guest, Age: time.Minute}))
		r.read()

		for name, want := range map[string][2]string{
			labRequest("old"):        {ann + " with gcloud", ann},
			labNode("old"):           {ann + " with gcloud", ann},
			labRequest("alpha"):      {bob + " with Terraform", bob},
			labRequest("as-account"): {ann + " as " + launcher + " with gcloud", ann},
			labRequest("redacted"):   {"someone whom the audit log does not name with gcloud", ""},
			labNode("federated"):     {subject + " with gcloud", ""},
			labRequest("unlogged"):   {},
			labGroup("slice"):        {ann + " with gcloud", ann},
			labVM("vm"):              {guest + " with gcloud", ""},
			r.entry(labGroup("slice")).Nodes[0].Name.String(): {ann + " with gcloud", ann},
		} {
			r.want(name+" "+r.madeBy(name), name+" "+want[0])
			r.wantOwner(name, want[1], want[1])
		}
		r.want(r.toldOfOthers(), []string(nil))
	})
}

func TestTheBackfillGoesNewestFirstWithinItsBudgetAndSurvivesARestart(t *testing.T) {
	const count = 14
	var seeds []sim.Seed
	for i := range count {
		seeds = append(seeds, sim.Seed{Name: labRequest(fmt.Sprint("r", i)), State: "SUSPENDED", Creator: ann, Age: time.Duration(1+i*28) * day})
	}
	r := newAuditRig(t, seeds...)
	r.read()
	r.want(r.cloud.CallCount(sim.MethodEntries), 10)
	r.want([]bool{r.madeBy(labRequest("r8")) != "", r.madeBy(labRequest("r9")) != ""}, []bool{true, false})

	r.stop()
	r.start()
	r.startReader()
	r.read()
	r.want(r.madeBy(labRequest("r13")), ann+" with gcloud")
	r.read()
	r.want(r.cloud.CallCount(sim.MethodEntries), count+3) // one for each week that has something, and one a minute
}

func TestOthersDeletesAndResetsAreToldOnceToTheOwner(t *testing.T) {
	eachQuirk(t, func(r *auditRig) {
		for _, id := range []string{"taken", "own", "rebooted", "ended", "early"} {
			r.must(r.cloud.Put(sim.Seed{Name: labRequest(id), Creator: ann, Tier: "spot", Age: time.Hour}))
		}
		r.must(r.cloud.Put(sim.Seed{Name: labRequest("nobodys"), Age: time.Hour}))
		r.must(r.cloud.Compute.Put(compute.Seed{Name: labVM("vm"), Creator: ann, Age: time.Hour}))
		r.must(r.cloud.ResetBy(labRequest("early"), bob))
		r.read()

		r.must(r.cloud.Preempt(labRequest("ended")))
		r.must(r.cloud.ResetBy(labRequest("rebooted"), bob))
		r.must(r.cloud.ResetBy(labVM("vm"), bob))
		r.must(r.cloud.ResetBy(labRequest("own"), ann))
		r.read()
		for _, name := range []string{labRequest("taken"), labRequest("ended"), labRequest("nobodys"), labVM("vm")} {
			r.must(r.cloud.RemoveBy(name, bob))
		}
		r.must(r.cloud.RemoveBy(labRequest("own"), ann))
		r.read()
		r.startReader() // which reads the same entries again
		r.read()

		const byBob = " outside tpuboard by " + bob + " with gcloud"
		r.want(r.toldOfOthers(), []string{"rebooted was reset" + byBob, "taken was deleted" + byBob, "vm was deleted" + byBob, "vm was reset" + byBob})
		r.want(callerText(r.entry(labRequest("own")).Deleter), ann+" with gcloud")
		r.want(callerText(r.entry(labRequest("ended")).Deleter), bob+" with gcloud")
	})
}

func TestGooglesReasonReachesWhatItEnded(t *testing.T) {
	r := newAuditRig(t, sim.Seed{Name: labRequest("tied"), Tier: "spot", Age: time.Hour})
	r.search()
	r.put(sim.Seed{Name: labNode("untied"), Tier: "spot"})
	r.must(r.cloud.Compute.Put(compute.Seed{Name: labGroup("slice"), Tier: "spot"}))
	r.must(r.cloud.Compute.Put(compute.Seed{Name: labVM("vm"), Tier: "spot"}))
	r.read()
	names := map[string]string{labRequest("tied"): "preempted", labNode("untied"): "unknown", labGroup("slice"): "preempted", labVM("vm"): "preempted"}
	for name := range names {
		r.must(r.cloud.Preempt(name))
	}
	r.read()
	r.read()
	r.read()
	for name, reason := range names {
		r.want(append(r.reasons(name), name), []string{reason, name})
	}
}

func TestWhatHappenedWhileStoppedOrArrivedLateIsFound(t *testing.T) {
	r := newAuditRig(t, sim.Seed{Name: labRequest("a"), Creator: ann}, sim.Seed{Name: labRequest("b"), Creator: ann})
	r.must(r.cloud.Compute.Put(compute.Seed{Name: labVM("vm"), Creator: ann}))
	r.read()
	r.stop()
	r.must(r.cloud.RemoveBy(labRequest("a"), bob))
	r.must(r.cloud.RemoveBy(labVM("vm"), bob))
	r.cloud.Advance(3 * day)
	r.start()
	r.startReader()
	r.read()
	r.want([]string{r.entry(labRequest("a")).Deleter.Address(), r.entry(labVM("vm")).Deleter.Address()}, []string{bob, bob})

	r.cloud.SetQuirks(sim.Quirks{Logging: simlogging.Quirks{Late: 40 * time.Minute}})
	r.must(r.cloud.RemoveBy(labRequest("b"), guest))
	for range 3 {
		r.want(r.entry(labRequest("b")).Deleter.Address(), "")
		r.pass(19 * time.Minute)
		r.read()
	}
	r.want(r.entry(labRequest("b")).Deleter.Address(), guest)
}

func TestAnEntryThatWasStillOnItsWayAtAStopIsFound(t *testing.T) {
	for title, stopped := range map[string]time.Duration{"briefly": 20 * time.Minute, "for days": 3 * day} {
		t.Run(title, func(t *testing.T) {
			r := newAuditRig(t, sim.Seed{Name: labRequest("a"), Creator: ann})
			r.read()
			r.cloud.SetQuirks(sim.Quirks{Logging: simlogging.Quirks{Late: 40 * time.Minute}})
			r.must(r.cloud.RemoveBy(labRequest("a"), bob))
			r.pass(30 * time.Minute)
			r.read()
			r.pass(stopped)
			r.startReader()
			r.read()
			r.want(r.entry(labRequest("a")).Deleter.Address(), bob)
		})
	}
}

func TestACursorFromBeforeTheClockWasSetBackSkipsNothing(t *testing.T) {
	r := newAuditRig(t, sim.Seed{Name: labRequest("a"), Creator: ann})
	r.read()
	r.must(r.db.SaveLogCursor(t.Context(), "lab", store.LogCursor{Began: r.db.Now(), ReadUntil: r.db.Now().Add(3 * day)}))
	r.must(r.cloud.RemoveBy(labRequest("a"), bob))
	r.read()
	r.want(r.entry(labRequest("a")).Deleter.Address(), bob)
}

func TestGuarantee9NoRequestBodyIsStored(t *testing.T) {
	const secret = "a-token-in-a-request"
	r := newAuditRig(t)
	r.must(r.cloud.Put(sim.Seed{Name: labRequest("run"), Creator: bob, Metadata: map[string]string{"token": secret}, Age: time.Minute}))
	r.stop()
	r.must(r.cloud.Put(sim.Seed{Name: labRequest("run"), Creator: ann}))
	r.must(os.Remove(r.path))
	r.start()
	r.startReader()
	r.cloud.Advance(time.Hour)
	r.read()
	r.want(r.madeBy(labRequest("run")), ann+" with gcloud")
	for _, file := range []string{r.path, r.path + "-wal"} {
		stored, err := os.ReadFile(file)
		r.must(err)
		r.want(bytes.Contains(stored, []byte(secret)), false)
	}
}
