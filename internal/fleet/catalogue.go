package fleet

import "time"

// Catalogue is what one zone offers a project. It can omit things that work, so it only suggests.
type Catalogue struct {
	Types        []string      `json:"types,omitempty"`
	Runtimes     []string      `json:"runtimes,omitempty"`
	Reservations []Reservation `json:"reservations,omitempty"`
	// ReservationsReadAt is when Reservations was last read. It lags the rest of the catalogue while that list fails.
	ReservationsReadAt time.Time `json:"reservationsReadAt,omitzero"`
	// Incomplete marks a catalogue of which a part failed in a way that may soon pass.
	Incomplete bool `json:"incomplete,omitempty"`
}

type Reservation struct {
	ID    string    `json:"id"`
	State string    `json:"state,omitempty"`
	Type  string    `json:"type,omitempty"`
	Size  int       `json:"size,omitempty"`
	Used  int       `json:"used,omitempty"`
	Unit  string    `json:"unit,omitempty"` // CORES or CHIPS
	End   time.Time `json:"end,omitzero"`
	// Calendar marks one that is known to hold no quota.
	Calendar bool `json:"calendar,omitempty"`
}
