package capacity

import (
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
	"tpuboard/internal/text"
)

// The fields of a wish, as a query string names them.
const (
	WishChips   fleet.Field = "chips"
	WishMin     fleet.Field = "min"
	WishFamily  fleet.Field = "family"
	WishTier    fleet.Field = "tier"
	WishRegion  fleet.Field = "region"
	WishProject fleet.Field = "project"
)

const (
	mostChips = 100_000
	// mostValues bounds each list of a wish.
	mostValues = 200
)

// Wish is an amount of compute, and what would do. An empty list allows anything, except that no Tiers means UsualTiers.
type Wish struct {
	Chips, Min int
	Families   []string
	Tiers      []fleet.Tier
	// Regions may also hold zones, and the beginnings of regions, such as us-east or europe.
	Regions  []string
	Projects []string
}

// Generations are the families, newest first.
func Generations() []string { return []string{"tpu7x", "v6e", "v5p", "v5e", "v4", "v3", "v2"} }

// UsualTiers leave out guaranteed and best effort, which are offered only when named.
func UsualTiers() []fleet.Tier {
	return []fleet.Tier{fleet.Reserved, fleet.Spot, fleet.FlexStart, fleet.OnDemand}
}

var (
	placePattern = regexp.MustCompile(`^[a-z][a-z0-9-]{0,40}$`)
	chipsPattern = regexp.MustCompile(`^(\d+|\d{1,3}(?:[, ]\d{3})+) *(?:chips?)?$`)
)

// ParseWish reads a query string, in any case. With problems it still returns what could be read.
func ParseWish(values url.Values) (w Wish, problems fleet.Problems) {
	list := func(field fleet.Field) []string {
		all := query.Values(values, string(field), text.Keyword)
		if len(all) > mostValues {
			problems.Addf(field, "%s takes up to %d values.", field, mostValues)
			return nil
		}
		return all
	}
	w.readChips(values, &problems)
	for _, typed := range list(WishFamily) {
		if family, known := findGeneration(typed); known {
			w.Families = append(w.Families, family.Name)
		} else {
			problems.Addf(WishFamily, "%q is not a generation. They are %s.", typed, text.Listed(Generations()))
		}
	}
	for _, typed := range list(WishTier) {
		spelt := func(tier fleet.Tier) bool { return unhyphenated(string(tier)) == unhyphenated(typed) }
		if i := slices.IndexFunc(fleet.Tiers(), spelt); i >= 0 {
			w.Tiers = append(w.Tiers, fleet.Tiers()[i])
		} else {
			problems.Addf(WishTier, "%q is not a tier. The usual ones are reserved, spot, flex-start and on-demand.", typed)
		}
	}
	for _, typed := range list(WishRegion) {
		switch {
		case typed == "eu": // as Cloud Storage calls it
			w.Regions = append(w.Regions, "europe")
		case placePattern.MatchString(typed):
			w.Regions = append(w.Regions, typed)
		default:
			problems.Addf(WishRegion, "%q is not a region, such as us-east5, or the start of one, such as us-east or europe.", typed)
		}
	}
	w.Projects = query.Values(values, string(WishProject), strings.ToLower)
	return w, problems.Limited()
}

// Slices come in powers of two, so people who say "2k chips" mean 2,048.
const chipsPerK = 1024

var thousandsPattern = regexp.MustCompile(`^([1-9]\d?) ?k( ?chips)?$`)

func (w *Wish) readChips(values url.Values, problems *fleet.Problems) {
	count := func(field fleet.Field) int {
		typed := strings.ToLower(strings.TrimSpace(values.Get(string(field))))
		if typed == "" {
			return 0
		}
		if match := thousandsPattern.FindStringSubmatch(typed); match != nil {
			if n, _ := strconv.Atoi(match[1]); n*chipsPerK <= mostChips {
				return n * chipsPerK
			}
		}
		if match := chipsPattern.FindStringSubmatch(typed); match != nil {
			if n, err := strconv.Atoi(strings.NewReplacer(",", "", " ", "").Replace(match[1])); err == nil && n >= 1 && n <= mostChips {
				return n
			}
		}
		problems.Addf(field, "%q is not a number of chips from 1 to %s.", typed, text.Number(mostChips))
		return 0
	}
	w.Chips, w.Min = count(WishChips), count(WishMin)
	switch {
	case w.Chips == 0 && problems.Of(WishChips) == "":
		problems.Addf(WishChips, "Say how many chips you want, such as 256.")
	case w.Chips > 0 && w.Min > w.Chips:
		problems.Addf(WishMin, "The fewest that would do, %s, is more than the %s that you want.", text.Number(w.Min), text.Count(w.Chips, "chip"))
	case w.Min == 0:
		w.Min = w.Chips
	}
}

func unhyphenated(word string) string { return strings.ReplaceAll(word, "-", "") }

// findGeneration also takes the names that Google advertises.
func findGeneration(typed string) (fleet.Family, bool) {
	word := unhyphenated(typed)
	if name, other := map[string]string{"ironwood": "tpu7x", "v7x": "tpu7x", "7x": "tpu7x", "trillium": "v6e", "v5lite": "v5e"}[word]; other {
		word = name
	}
	return fleet.FindAnyFamily(word)
}

func (w Wish) tiers() []fleet.Tier {
	if len(w.Tiers) == 0 {
		return UsualTiers()
	}
	return slices.DeleteFunc(fleet.Tiers(), func(tier fleet.Tier) bool { return !slices.Contains(w.Tiers, tier) })
}

// near matches whole words and numbers, so that europe-west1 does not take in europe-west12, nor asia-south asia-southeast1.
func (w Wish) near(zone string) bool {
	isDigit := func(c byte) bool { return '0' <= c && c <= '9' }
	return len(w.Regions) == 0 || slices.ContainsFunc(w.Regions, func(start string) bool {
		rest, found := strings.CutPrefix(zone, start)
		return found && (rest == "" || rest[0] == '-' || isDigit(rest[0]) && !isDigit(start[len(start)-1]))
	})
}
