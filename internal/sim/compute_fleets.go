package sim

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"tpuboard/internal/sim/compute"
)

func groupName(project, location, id string) string {
	return "projects/" + project + "/locations/" + location + "/instanceGroupManagers/" + id
}

func vmName(project, zone, id string) string {
	return "projects/" + project + "/locations/" + zone + "/instances/" + id
}

// populateComputeDemo adds the lab's TPUs in Compute Engine and GKE.
func (s *Sim) populateComputeDemo() error {
	const central1c, day = "us-central1-c", 24 * time.Hour
	e, spot := s.Compute, groupName(research, central1c, "long-context-7x")
	labels := func(owner, env string) map[string]string { return map[string]string{"owner": owner, "env": env} }
	errs := []error{
		e.AddReservation(ComputeReservation{Project: research, Zone: central1c, ID: "research-tpu7x", Family: "tpu7x", Chips: 128}),
		e.PutOthers(prod, east1d, 12),
	}
	for _, seed := range []ComputeSeed{
		{Name: groupName(research, central1c, "moe-7x-pretrain"), Type: "tpu7x-128", Tier: "reserved", Reservation: "research-tpu7x", Age: 2 * day, Labels: labels("nlp", "research")},
		{Name: spot, Type: "tpu7x-32", Tier: "spot", Age: time.Hour, Labels: labels("rl", "research")},
		{Name: vmName(sandbox, east5b, "kernel-dev"), Type: "v6e-4", Age: day, Labels: labels("infra", "sandbox")},
		{Name: groupName(prod, east1d, "gke-serving-v6e-4x4-grp"), Type: "v6e-16", Cluster: "serving", NodePool: "v6e-4x4", Age: 9 * day, Labels: labels("serving", "prod")},
	} {
		seed.Creator = teamAddress(seed.Labels["owner"])
		if err := e.Put(seed); err != nil {
			return err
		}
		s.lock()
		s.tellDemoStory(seed.Name)
		s.mu.Unlock()
	}
	for _, project := range []string{research, prod, sandbox} {
		for _, q := range [][2]string{{"us-central1", "tpu7x"}, {"us-east1", "v6e"}, {"us-east5", "v6e"}} {
			errs = append(errs, e.SetQuota(project, q[0], q[1], poolOnDemand, 64), e.SetQuota(project, q[0], q[1], poolPreemptible, 128))
		}
	}
	return errors.Join(append(errs, e.Churn(spot, 9*time.Hour, 2*time.Hour))...)
}

// PopulateCompute spreads a number of slices, single VMs and GKE pools over the projects of PopulateSized,
// with twice as many VMs that have no TPU. Seven in ten run, and nothing changes by itself.
func (s *Sim) PopulateCompute(projects, count int) error {
	if projects < 1 || count < 1 {
		return nil
	}
	project := func(i int) string { return fmt.Sprintf("sim-project-%d", i%projects+1) }
	places := []struct{ zone, single, slice string }{
		{"us-central1-c", "tpu7x-8", "tpu7x-16"}, {east5a, "v5p-8", "v5p-32"}, {east5b, "v6e-4", "v6e-16"}, {europe4a, "v6e-1", "v6e-8"},
	}
	states := map[int]string{2: compute.Waiting, 5: compute.Preempted, 8: compute.Waiting}
	random := newRand(s.seed, 5)
	for i := range count {
		at, owner := pick(random, places), pick(random, []string{"vision", "nlp", "rl", "speech", "infra"})
		id := fmt.Sprintf("%s-gce-%06d", owner, i)
		seed := ComputeSeed{
			Name: groupName(project(i), at.zone, id), Type: at.slice, Tier: "spot", State: cmp.Or(states[i/projects%10], compute.Running),
			Creator: teamAddress(owner), Labels: map[string]string{"owner": owner}, Age: time.Duration(1+random.IntN(14*24*60)) * time.Minute,
		}
		switch kind := random.IntN(5); {
		case kind < 2 && seed.State != compute.Waiting:
			seed.Name, seed.Type = vmName(project(i), at.zone, id), at.single
		case kind == 2 && seed.State != compute.Preempted:
			seed.Cluster, seed.Tier = "cluster-"+owner, "on-demand"
		}
		if err := s.Compute.Put(seed); err != nil {
			return err
		}
		if seed.State == compute.Running {
			s.lock()
			s.idleOneInTen(seed.Name, i)
			s.mu.Unlock()
		}
	}
	for i := range projects {
		if err := s.Compute.PutOthers(project(i), east5a, 2*count/projects); err != nil {
			return err
		}
	}
	return nil
}
