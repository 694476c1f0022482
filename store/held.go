package store

import (
	"errors"
	"fmt"
	"os"

	"tpuboard/internal/fleet"
)

// heldInMemory is how many bytes of documents one list keeps in memory.
const heldInMemory = 256 << 10

// held is what a list has found changed, and may not store before it is complete. After an outage that can be
// the whole fleet, with its scripts, so most documents wait in a private file beside the database.
type held struct {
	folder   string
	items    []heldItem
	inMemory int
	file     *os.File
	fileSize int64
}

type heldItem struct {
	fleet.Observation // without its document, if that is in the file
	offset            int64
	size              int
}

func (h *held) add(item fleet.Observation) error {
	size := len(item.Document)
	if h.inMemory+size <= heldInMemory {
		h.items, h.inMemory = append(h.items, heldItem{Observation: item, size: size}), h.inMemory+size
		return nil
	}
	if err := h.append(item.Document); err != nil {
		return WriteError(fmt.Sprintf("tpuboard cannot write beside its database (%v), so it cannot record this read. Check that the disk has room.", withoutPath(err)))
	}
	item.Document = nil
	h.items = append(h.items, heldItem{Observation: item, offset: h.fileSize, size: size})
	h.fileSize += int64(size)
	return nil
}

func (h *held) append(document []byte) (err error) {
	if h.file == nil {
		if h.file, err = os.CreateTemp(h.folder, ".tpuboard-list-"); err != nil {
			return err
		}
		// It holds secrets, and without a name it cannot outlive the process. Where an open file cannot be removed, close does it.
		_ = os.Remove(h.file.Name())
	}
	_, err = h.file.Write(document)
	return err
}

// withoutPath is for a message that every viewer sees.
func withoutPath(err error) error {
	if failure, ok := errors.AsType[*os.PathError](err); ok {
		return failure.Err
	}
	return err
}

// whole returns an item with its document.
func (h *held) whole(item heldItem) (fleet.Observation, error) {
	if len(item.Document) == item.size {
		return item.Observation, nil
	}
	item.Document = make([]byte, item.size)
	_, err := h.file.ReadAt(item.Document, item.offset)
	return item.Observation, err
}

func (h *held) close() {
	if h.file != nil {
		_, _ = h.file.Close(), os.Remove(h.file.Name()) // nothing in it is needed any more
	}
	*h = held{folder: h.folder}
}
