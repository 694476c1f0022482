package views

import "tpuboard/internal/fleet"

// stateTone returns a state's tone. A tone is a CSS class that sets a colour and a matching shape.
func stateTone(state fleet.State) string {
	switch {
	case state.HasFailed():
		return "bad"
	case state.Stage == fleet.Provisioning, state.Stage == fleet.Starting, state.Stage == fleet.Restarting:
		return "busy"
	case state.Stage == fleet.Repairing:
		return "notice"
	}
	return map[fleet.Phase]string{fleet.Running: "ok", fleet.Waiting: "wait", fleet.Dead: "ended", fleet.Idle: "idle"}[state.Phase()]
}

func entryTone(e *fleet.Entry) string {
	if e.ScaledToZero() {
		return "idle"
	}
	return stateTone(e.State)
}

// pillTone sets a preemption apart from other ends, as someone probably wants the hardware back.
func pillTone(e *fleet.Entry) string {
	if e.State.Cause == fleet.Preempted && !e.ScaledToZero() {
		return "held"
	}
	return entryTone(e)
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
		if event.To == "" {
			return "idle"
		}
		return levelTone(event.Report.Level)
	case fleet.ShortfallChanged:
		if event.To == "" {
			return "ok"
		}
		return "alarm"
	case fleet.MaintenanceChanged, fleet.ResetOutside:
		return "notice"
	case fleet.Resized:
		return "idle"
	case fleet.Disappeared, fleet.AddressesChanged:
		return "ended"
	}
	return stateTone(event.State())
}
