package store

import (
	"context"
	"slices"

	"tpuboard/internal/fleet"
)

// upgradeAcknowledgements ties each one from an earlier release, which stored only the problem's
// name, to the first finding of that name that had begun when it was made.
func (s *Store) upgradeAcknowledgements(ctx context.Context) error {
	all, err := acknowledgements(ctx, s.reader)
	old := slices.DeleteFunc(all, func(a *fleet.Acknowledgement) bool { return a.Finding != "" })
	if err != nil || len(old) == 0 {
		return err
	}
	return s.write(ctx, func(t *tx) error {
		for _, a := range old {
			if err := t.upgradeAcknowledgement(ctx, a); err != nil {
				return err
			}
		}
		return nil
	})
}

func (t *tx) upgradeAcknowledgement(ctx context.Context, a *fleet.Acknowledgement) error {
	var findings []fleet.Finding
	if name, err := fleet.ParseName(a.Subject); err == nil {
		if entry := t.entry(name); !a.Time.Before(entry.CreateTime) {
			findings = entry.Findings(a.Time)
		}
	} else if place, valid := fleet.ParsePlace(fleet.TPUSource, a.Subject); valid {
		outage, _ := t.store.Feeds().OutageAt(place, t.now) // one that has ended began after it, and is passed over below
		findings = append(findings, outage)
	}
	for _, finding := range findings {
		if finding.Text == a.Problem && !finding.Since.After(a.Time) {
			if err := t.addAcknowledgement(ctx, *a, finding); err != nil {
				return err
			}
			break
		}
	}
	return t.dropAcknowledgement(ctx, a)
}
