package handlers

import (
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

// raceJSON has no spec, as a spec holds metadata.
type raceJSON struct {
	ruleJSON
	Project          string                `json:"project"`
	QueuedResourceID string                `json:"queuedResourceId"`
	Zones            []string              `json:"zones"`
	Deadline         time.Time             `json:"deadline"`
	Winner           string                `json:"winner"`
	Refusals         map[string]*errorJSON `json:"refusals"`
	Warnings         []string              `json:"warnings"`
	Entrants         []entrantJSON         `json:"entrants"`
	Again            bool                  `json:"again"`
	Until            *time.Time            `json:"until"`
	Round            int                   `json:"round"`
}

type entrantJSON struct {
	Target          fleet.Name         `json:"target"`
	AcceleratorType string             `json:"acceleratorType"`
	Tier            fleet.Tier         `json:"tier"`
	After           string             `json:"after"`
	Status          fleet.OptionStatus `json:"status"`
	Error           *errorJSON         `json:"error"`
}

func raceAsJSON(r *fleet.Rule) raceJSON {
	race := r.Race
	shown := raceJSON{
		ruleJSON: ruleAsJSON(r), Project: r.Project, QueuedResourceID: race.RequestID, Zones: race.Zones(), Deadline: race.Deadline,
		Refusals: map[string]*errorJSON{}, Warnings: append([]string{}, race.Warnings...), Again: race.Again.On(), Until: orNull(race.Again.Until), Round: race.Round.Number,
	}
	for _, option := range race.Options {
		entrant := entrantJSON{option.Target, option.Shape.Type, option.Tier, text.GoogleDuration(option.After), option.Status, errorAsJSON(option.Refusal)}
		shown.Entrants = append(shown.Entrants, entrant)
		if zone := option.Target.Zone; entrant.Error != nil && shown.Refusals[zone] == nil {
			shown.Refusals[zone] = entrant.Error
		}
	}
	if race.HasWinner() {
		shown.Winner = race.Winner.String()
	}
	return shown
}
