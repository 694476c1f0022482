package fleet

import (
	"time"

	"tpuboard/internal/text"
)

// A person's drafts are kept for DraftLife after their last change, up to MaxDrafts of them.
const (
	DraftLife = 7 * text.Day
	MaxDrafts = 50
)

// DraftVersion is one state of a draft. The revision orders saves, which can overtake each other on the way.
type DraftVersion struct {
	ID       string
	Revision int64
}

// SavedDraft is a create form that has not become a request yet, or, without fields, a paste of several requests or none.
// Each opening of a draft saves under an id of its own, so that two tabs never write to the same one.
type SavedDraft struct {
	DraftVersion
	Parent  DraftVersion // the draft that was opened, if any
	Author  string
	Fields  map[Field]string
	Notes   []string
	Pasted  string
	SavedAt time.Time
}

func (d *SavedDraft) IsPaste() bool { return len(d.Fields) == 0 }

// FieldAsked is the question that a Get chips form's options were listed for. No other form has it.
const FieldAsked Field = "asked"

// IsForGetChips reports a draft that only its page's address leads to. It is not listed, and is the first to be dropped.
func (d *SavedDraft) IsForGetChips() bool { return d.Fields[FieldAsked] != "" }
