package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"tpuboard/internal/access"
	"tpuboard/internal/text"
)

type limitEntry struct {
	Who, Tiers, Projects words
	Chips                json.RawMessage
}

func (s *Serve) personLimits(settings map[string]json.RawMessage) ([]access.LimitEntry, error) {
	limits, err := entries(settings, "limits", s.personLimit)
	if err != nil {
		return nil, err
	}
	entryOf := map[string]int{}
	for i, limit := range limits {
		for _, who := range limit.Who {
			if first, named := entryOf[who]; named && first != i {
				return nil, fmt.Errorf("limits, entries %d and %d: both name %s; a person has one limit over all projects, so keep one", first+1, i+1, who)
			}
			entryOf[who] = i
		}
	}
	return limits, nil
}

func (s *Serve) personLimit(entry limitEntry) (limit access.LimitEntry, err error) {
	switch {
	case entry.Who == nil:
		return limit, errors.New("give `who`: addresses or domains")
	case entry.Chips == nil && entry.Tiers == nil && entry.Projects == nil:
		return limit, errors.New("give `chips`, `tiers` or `projects`; for no limit, write `chips: unlimited`")
	case entry.Tiers != nil && len(entry.Tiers) == 0, entry.Projects != nil && len(entry.Projects) == 0:
		return limit, errors.New("`tiers` and `projects` cannot be empty; leave one out to allow all, or write `chips: 0` to allow nothing")
	}
	for _, typed := range entry.Tiers {
		tier, err := tierOf(typed)
		if err != nil {
			return limit, err
		}
		if !slices.Contains(limit.Tiers, tier) {
			limit.Tiers = append(limit.Tiers, tier)
		}
	}
	var errWho, errChips error
	limit.Who, errWho = people(entry.Who)
	limit.Chips, limit.Capped, errChips = chipCap(entry.Chips)
	limit.Projects = entry.Projects
	return limit, errors.Join(errWho, errChips, s.checkWatched("projects", limit.Projects))
}

// chipCount takes 1024, 1,024 and "1024 chips".
var chipCount = regexp.MustCompile(`^(\d{1,9}|\d{1,3}(?:,\d{3}){1,2})\s*(?:chips?)?$`)

func chipCap(written json.RawMessage) (chips int, capped bool, err error) {
	typed := string(written)
	_ = json.Unmarshal(written, &typed) // anything but a string stays as it is written
	if written == nil || text.Keyword(typed) == "unlimited" {
		return 0, false, nil
	}
	count := chipCount.FindStringSubmatch(lower(typed))
	if count == nil {
		return 0, false, fmt.Errorf("`chips` is a whole number from 0 up, or unlimited, not %s", written)
	}
	chips, err = strconv.Atoi(strings.ReplaceAll(count[1], ",", ""))
	return chips, true, err
}
