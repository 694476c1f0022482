package fleet

import "tpuboard/internal/text"

func StillHasNodes(name Name, count int) *Error {
	return Errorf(WrongState, "It still has %s, which may be doing work, so it is left alone.", text.Count(count, name.MachineNoun()))
}

func ReadOnlyRefusal() *Error {
	return Errorf(Permission, "This server is read-only, so it changes nothing at Google.")
}

func Replaced(name Name) *Error {
	return Errorf(Changed, "%s is no longer the %s that you saw: it was deleted and made again. Nothing was done to the new one. Look at it, then decide.",
		name.ID, name.Collection.Noun())
}

func NotRequeueable() *Error {
	return Errorf(WrongState, "Only a request that has ended, or has lost its nodes, can be requeued.")
}

// ManagedRefusal says where to change what another service manages. It is nil for anything else.
func (f Facts) ManagedRefusal() *Error {
	if !f.Managed() {
		return nil
	}
	pool, cluster := "its node pool", "its cluster"
	if f.Manager.Pool != "" {
		pool = "the node pool " + f.Manager.Pool
	}
	if f.Manager.Cluster != "" {
		cluster = "the cluster " + f.Manager.Cluster
	}
	return Errorf(WrongState, "GKE manages it, so tpuboard never changes it. Change %s of %s in GKE, or with the tool that made it, such as xpk.", pool, cluster)
}
