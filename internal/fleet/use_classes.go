package fleet

import (
	"time"

	"tpuboard/internal/text"
)

// Slot numbers the periods of use from 1970.
type Slot int64

const SlotsPerDay = Slot(text.Day / UsePeriod)

// SlotAt is the period that a moment lies in.
func SlotAt(t time.Time) Slot { return Slot(t.Unix() / int64(UsePeriod/time.Second)) }

// SlotFrom is the first period that begins no earlier than a moment.
func SlotFrom(t time.Time) Slot { return SlotAt(t.Add(UsePeriod - time.Nanosecond)) }

func (s Slot) Start() time.Time { return time.Unix(int64(s)*int64(UsePeriod/time.Second), 0).UTC() }

func (s Slot) Day() int64 { return int64(s / SlotsPerDay) }

// UseClass is what a period counts as in reports. The values are stored.
type UseClass uint8

const (
	Unmeasured UseClass = iota
	InUse
	InPause // no use, for less than --idle-after
	InIdleStretch
)

// DayClasses has a class for each period of a day.
type DayClasses [SlotsPerDay]UseClass
