package views

import "tpuboard/internal/fleet"

// A tone is a class of the style sheet: one colour, with a shape of its own.

func stateTone(state fleet.State) string {
	switch state {
	case fleet.Failed, fleet.NotMended:
		return "bad"
	case fleet.Provisioning, fleet.Starting, fleet.Restarting, fleet.Reimaging:
		return "busy"
	case fleet.Repairing:
		return "notice"
	}
	return map[fleet.Phase]string{fleet.Running: "ok", fleet.Waiting: "wait", fleet.Dead: "ended", fleet.Idle: "idle"}[state.Phase()]
}

func levelTone(level fleet.Level) string {
	return map[fleet.Level]string{fleet.NoReport: "idle", fleet.Fine: "ok", fleet.Notice: "notice", fleet.Alarm: "alarm"}[level]
}

func statusTone(status fleet.Status) string {
	return map[fleet.Status]string{
		fleet.StatusPending: "wait", fleet.StatusRunning: "busy", fleet.StatusSucceeded: "ok", fleet.StatusFailed: "bad", fleet.StatusUnknown: "notice",
	}[status]
}

func eventTone(event fleet.Event) string {
	switch event.Kind {
	case fleet.SymptomSeen:
		return "alarm"
	case fleet.HealthChanged:
		return levelTone(fleet.HealthVerdict(event.To).Level)
	case fleet.ShortfallChanged:
		if event.To == "" {
			return "ok"
		}
		return "alarm"
	case fleet.MaintenanceChanged:
		return "notice"
	case fleet.Disappeared, fleet.AddressesChanged:
		return "ended"
	}
	return stateTone(fleet.State(event.To))
}
