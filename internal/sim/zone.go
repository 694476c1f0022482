package sim

import "strings"

// wildcard stands for every zone in a list, and for any reservation.
const wildcard = "-"

type zone struct {
	name   string
	offers map[string]bool  // by family
	flex   map[string]bool  // by family
	pools  map[string]*pool // by family
}

func (s *Sim) addDocumentedZones() {
	// A star marks flex-start.
	for name, families := range map[string]string{
		"asia-east1-c":         "v2",
		"asia-northeast1-b":    "v6e*",
		"europe-west4-a":       "v2 v3 v6e",
		"europe-west4-b":       "v5e v5p",
		"southamerica-west1-a": "v6e",
		"us-central1-a":        "v2 v3 v5e v5p",
		"us-central1-ai1a":     "",
		"us-central1-b":        "v2 v3 v6e",
		"us-central1-c":        "v2",
		"us-central2-b":        "v4",
		"us-east1-d":           "v6e",
		"us-east5-a":           "v5p* v6e*",
		"us-east5-b":           "v6e",
		"us-south1-a":          "v5e",
		"us-south1-ai1b":       "v6e*",
		"us-west1-c":           "v5e",
		"us-west4-a":           "v5e*",
	} {
		z := s.ensureZone(name)
		for entry := range strings.FieldsSeq(families) {
			family, flex := strings.CutSuffix(entry, "*")
			z.offers[family], z.flex[family] = true, flex
		}
	}
}

func (s *Sim) ensureZone(name string) *zone {
	z := s.zones.get(name)
	if z == nil {
		z = &zone{name: name, offers: map[string]bool{}, flex: map[string]bool{}, pools: map[string]*pool{}}
		s.zones.put(name, z)
	}
	return z
}

func (s *Sim) offers(z *zone, family string) bool {
	return z.offers[family] || s.quirks.AnyTypeAnywhere
}

func (z *zone) region() string {
	if i := strings.LastIndexByte(z.name, '-'); i > 0 {
		return z.name[:i]
	}
	return z.name
}

func (z *zone) pool(family string) *pool {
	if z.pools[family] == nil {
		z.pools[family] = &pool{size: unlimited}
	}
	return z.pools[family]
}
