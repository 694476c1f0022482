package gcloud

import (
	"maps"
	"slices"

	"tpuboard/internal/fleet"
)

// likelyFlag guesses what an unknown flag was meant to be. The guess is only shown, never applied.
func likelyFlag(typed string) (string, fleet.Field) {
	flags := createFlags()
	switch typed { // tpu-vm create has these
	case "preemptible":
		return "spot", fleet.FieldTier
	case "version":
		return "runtime-version", fleet.FieldRuntime
	}
	best, least := "", min(3, len(typed)/2)
	for _, name := range slices.Sorted(maps.Keys(flags)) {
		if len(typed) > len(name)+least {
			continue
		}
		if edits := distance(typed, name); edits < least {
			best, least = name, edits
		}
	}
	return best, flags[best].field
}

// distance counts the letters to add, remove or change to turn one word into another.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
