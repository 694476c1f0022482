package sim

import (
	"iter"
	"slices"
)

// index is a map kept in key order, so that a page starts without a scan or a sort.
type index[T any] struct {
	keys  []string
	items map[string]T
}

func (x *index[T]) get(key string) T { return x.items[key] }

func (x *index[T]) put(key string, item T) {
	if x.items == nil {
		x.items = map[string]T{}
	}
	if i, found := slices.BinarySearch(x.keys, key); !found {
		x.keys = slices.Insert(x.keys, i, key)
	}
	x.items[key] = item
}

func (x *index[T]) remove(key string) {
	if i, found := slices.BinarySearch(x.keys, key); found {
		x.keys = slices.Delete(x.keys, i, i+1)
		delete(x.items, key)
	}
}

func (x *index[T]) all() iter.Seq2[string, T] { return x.after("") }

func (x *index[T]) after(key string) iter.Seq2[string, T] {
	return func(yield func(string, T) bool) {
		i, found := slices.BinarySearch(x.keys, key)
		if found {
			i++
		}
		for _, k := range x.keys[i:] {
			if !yield(k, x.items[k]) {
				return
			}
		}
	}
}

// ring keeps the latest items, in no particular order.
type ring[T any] struct {
	items []T
	total int
}

func (r *ring[T]) add(item T) (evicted T, full bool) {
	slot := r.total % maxRemembered
	r.total++
	if slot == len(r.items) {
		r.items = append(r.items, item)
		return evicted, false
	}
	evicted, r.items[slot] = r.items[slot], item
	return evicted, true
}

// recent is a map that forgets its oldest keys.
type recent[T any] struct {
	items map[string]T
	order ring[string]
}

func (r *recent[T]) put(key string, item T) {
	if r.items == nil {
		r.items = map[string]T{}
	}
	if _, known := r.items[key]; !known {
		if oldest, full := r.order.add(key); full {
			delete(r.items, oldest)
		}
	}
	r.items[key] = item
}
