package access

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Settings is a config in words, by what each setting is called in a sentence. It holds no secret, and is stored as JSON.
type Settings map[string]Setting

// Setting has no value if its name says it all.
type Setting struct {
	Value string `json:"value,omitempty"`
	// Digest stands for a value that is never shown. Value then says what it is a digest of, and only like is compared with like.
	Digest string `json:"digest,omitempty"`
}

// Add skips an empty value. A name that is given twice gets both values.
func (s Settings) Add(name string, values ...string) {
	values = slices.DeleteFunc(append([]string{s[name].Value}, values...), func(value string) bool { return value == "" })
	if len(values) > 0 {
		s[name] = Setting{Value: strings.Join(values, ", ")}
	}
}

func digestOf(values ...string) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", values)))
}

// ChangesFrom has a sentence for each difference. A digest comes and goes with a setting that is shown, so only its change is told.
func (s Settings) ChangesFrom(earlier Settings) (changes []string) {
	both := Settings{}
	maps.Copy(both, earlier)
	maps.Copy(both, s)
	for _, name := range slices.Sorted(maps.Keys(both)) {
		before, had := earlier[name]
		after, has := s[name]
		switch hidden := both[name].Digest != ""; {
		case had == has && before == after, hidden && (had != has || before.Value != after.Value):
		case hidden:
			changes = append(changes, "Changed "+name)
		case !had:
			changes = append(changes, strings.TrimSuffix("Added "+name+": "+after.Value, ": "))
		case !has:
			changes = append(changes, strings.TrimSuffix("Removed "+name+": "+before.Value, ": "))
		default:
			changes = append(changes, "Changed "+name+" from "+before.Value+" to "+after.Value)
		}
	}
	return changes
}

// Settings describes the policy for the audit trail.
func (p *Policy) Settings() Settings {
	s := Settings{}
	p.addRoles(s)
	p.addOwnerRules(s)
	for _, entry := range p.PersonLimits {
		for _, who := range entry.Who {
			s["the limit for "+who] = Setting{Value: entry.String()}
		}
	}
	s.Add("the contact", p.Contact)
	for project, accounts := range p.Accounts {
		s.Add("the service accounts of "+project, cmp.Or(strings.Join(slices.Sorted(slices.Values(accounts)), ", "), "none"))
	}
	for who, id := range p.ChatIDs {
		s.Add("the chat id of "+who, id)
	}
	addEntries(s, "quota", p.Limits)
	addEntries(s, "price", p.Prices)
	addEntries(s, "grant", p.Allowances)
	for _, hook := range p.Webhooks {
		name := "the webhook " + hook.Name
		s["the address of "+name] = Setting{Digest: digestOf(hook.URL)}
		s["the secret of "+name] = Setting{Digest: digestOf(hook.Secret)}
		hook.Name, hook.URL, hook.Secret = "", "", ""
		s.Add(name, cmp.Or(inWords(hook), "every event"))
	}
	return s
}

func (p *Policy) addRoles(s Settings) {
	highest := map[string]Role{}
	for _, grant := range p.Grants {
		projects := grant.Projects
		if len(projects) == 0 {
			projects = []string{"every project"}
		}
		for _, who := range grant.Who {
			for _, project := range projects {
				name := "the role of " + who + " in " + project
				highest[name] = max(highest[name], grant.Role)
			}
		}
	}
	for name, role := range highest {
		s.Add(name, role.String())
	}
}

func (p *Policy) addOwnerRules(s Settings) {
	var order []string
	for _, rule := range p.Owners {
		var conditions []string
		if rule.LabelKey != "" {
			conditions = append(conditions, "the label "+rule.LabelKey+"="+rule.LabelValue)
		}
		if rule.Pattern != "" {
			conditions = append(conditions, "the name "+rule.Pattern)
		}
		if rule.Creator != "" {
			conditions = append(conditions, "the creator "+rule.Creator)
		}
		name := "the owner rule for " + strings.Join(conditions, " and ")
		s.Add(name, rule.Person)
		order = append(order, name)
	}
	s["the order of the owner rules"] = Setting{Value: digestOf(slices.Sorted(slices.Values(order))...), Digest: digestOf(order...)}
}

func addEntries[T any](s Settings, noun string, entries []T) {
	for _, entry := range entries {
		s["the "+noun+" ("+inWords(entry)+")"] = Setting{}
	}
}

// inWords lists a struct's fields that are set. It goes by their JSON, so that a new field is not left out.
func inWords[T any](entry T) string {
	var fields map[string]json.RawMessage
	if encoded, err := json.Marshal(entry); err != nil || json.Unmarshal(encoded, &fields) != nil {
		return fmt.Sprintf("%+v", entry)
	}
	var words []string
	plain := strings.NewReplacer(`"`, "", "[", "", "]", "", ",", " ", "T00:00:00Z", "")
	for _, field := range slices.Sorted(maps.Keys(fields)) {
		if value := plain.Replace(string(fields[field])); !slices.Contains([]string{"", "null", "false", "0001-01-01"}, value) {
			words = append(words, strings.ToLower(field)+" "+value)
		}
	}
	return strings.Join(words, ", ")
}
