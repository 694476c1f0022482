package fleet

import "time"

// MaxRaceOptions is how many ways of getting the hardware one race may try.
const MaxRaceOptions = 8

// RaceOption is one way of getting a race's hardware. Options may differ in project, zone, type, tier and source.
type RaceOption struct {
	Target Name    `json:"target"`
	Spec   RawSpec `json:"spec,omitempty"`
	Shape  Shape   `json:"shape"`
	Tier   Tier    `json:"tier"`
	// After is how long after the start of a round it is requested.
	After time.Duration `json:"after,omitempty"`
}
