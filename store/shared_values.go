package store

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"tpuboard/internal/fleet"
)

// sharedValues lets the mirror's rows use one copy of the words and labels that they have in common.
type sharedValues struct {
	texts  map[string]string
	labels map[string]map[string]string
}

// sharedValuesLimit is how many are remembered. Forgetting them costs only one more copy of each.
const sharedValuesLimit = 2048

// share must come before anyone else can see the resource.
func (v *sharedValues) share(r *fleet.Resource) {
	if v.texts == nil || len(v.texts)+len(v.labels) > sharedValuesLimit {
		v.texts, v.labels = map[string]string{}, map[string]map[string]string{}
	}
	for _, name := range []*fleet.Name{&r.Name, &r.PartOf} {
		// The id is cut from the full name, all of which it would keep in memory.
		name.ID = strings.Clone(name.ID)
		name.Collection = fleet.Collection(v.text(string(name.Collection)))
	}
	for _, text := range []*string{
		&r.Name.Project, &r.Name.Zone, &r.PartOf.Project, &r.PartOf.Zone, &r.State.Word, (*string)(&r.State.Stage), (*string)(&r.Tier),
		&r.Shape.Type, &r.Shape.Family, &r.Shape.Topology, &r.Runtime, &r.Node.Health, &r.Node.Report.Text, &r.Lineage.Owner,
	} {
		*text = v.text(*text)
	}
	if len(r.Labels) > 0 && r.Labels[fleet.ActionLabel] == "" { // that one differs for each request
		r.Labels = v.labelSet(r.Labels)
	}
}

func (v *sharedValues) text(text string) string {
	shared, known := v.texts[text]
	if !known {
		shared = strings.Clone(text)
		v.texts[shared] = shared
	}
	return shared
}

func (v *sharedValues) labelSet(labels map[string]string) map[string]string {
	var key []byte
	for _, name := range slices.Sorted(maps.Keys(labels)) {
		key = strconv.AppendQuote(strconv.AppendQuote(key, name), labels[name])
	}
	if shared := v.labels[string(key)]; shared != nil {
		return shared
	}
	v.labels[string(key)] = labels
	return labels
}
