package fleet

import "tpuboard/internal/text"

func StillHasNodes(count int) *Error {
	return Errorf(WrongState, "It still has %s, which may be doing work, so it is left alone.", text.Count(count, "node"))
}

func ReadOnlyRefusal() *Error {
	return Errorf(Permission, "This server is read-only, so it changes nothing at Google.")
}

func Replaced(name Name) *Error {
	return Errorf(Changed, "%s is no longer the %s that you saw: it was deleted and made again. Nothing was done to the new one. Look at it, then decide.",
		name.ID, name.Collection.Noun())
}

func NotRequeueable() *Error {
	return Errorf(WrongState, "Only a failed or suspended request can be requeued, or an active one that has lost its nodes.")
}
