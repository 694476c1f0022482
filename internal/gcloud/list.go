package gcloud

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	otherDelimiter = regexp.MustCompile(`^\^([^^]+)\^`)
	plainKey       = regexp.MustCompile(`^[\w-]{1,127}$`)
)

// splitList reads gcloud's list syntax: commas, or another delimiter declared at the start, as in ^~^a,b~c.
func splitList(text string) []string {
	delimiter := ","
	if declared := otherDelimiter.FindStringSubmatch(text); declared != nil {
		delimiter, text = declared[1], text[len(declared[0]):]
	}
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, delimiter), delimiter)
}

// joinList picks a delimiter that occurs in no item.
func joinList(items []string) string {
	text := strings.Join(items, "")
	if !strings.Contains(text, ",") && !strings.HasPrefix(text, "^") {
		return strings.Join(items, ",")
	}
	delimiter := fmt.Sprintf("~%.8x;", sha256.Sum256([]byte(text))) // no text holds its own hash
	if at := strings.IndexFunc("~|;@", func(r rune) bool { return !strings.ContainsRune(text, r) }); at >= 0 {
		delimiter = "~|;@"[at : at+1]
	}
	return "^" + delimiter + "^" + strings.Join(items, delimiter)
}

func (c *create) names(name string) []string {
	var names []string
	f := c.last(name)
	for _, item := range splitList(f.value) {
		item = c.identifier(f.field, "An item of --"+name, item)
		if item != "" {
			names = append(names, item)
		}
	}
	return names
}

type pair struct{ key, value string }

// pairs reads KEY=VALUE items. It quotes none of them, since a comma inside a secret turns the rest of it into an item.
func (c *create) pairs(f flag) []pair {
	var pairs []pair
	seen := map[string]bool{}
	for i, item := range splitList(f.value) {
		key, value, ok := strings.Cut(item, "=")
		key = strings.TrimSpace(key)
		switch {
		case len(c.Problems) > maxProblems: // no more would be shown
			return pairs
		case !c.checkKnown(f.field, "An item of --"+f.name, key):
		case !ok || key == "":
			c.Problems.Addf(f.field, "Item %d of --%s is not KEY=VALUE. If a value holds commas, choose another separator, as in ^~^a=1,2~b=3.", i+1, f.name)
		default:
			if seen[key] {
				c.Problems.Addf(f.field, "Item %d of --%s repeats a key. As in gcloud, only the last counts; check that you mean it.", i+1, f.name)
				pairs = slices.DeleteFunc(pairs, func(p pair) bool { return p.key == key })
			}
			seen[key], pairs = true, append(pairs, pair{key, value})
		}
	}
	return pairs
}

// settings reads a flag whose keys are fixed.
func (c *create) settings(f flag, keys ...string) map[string]string {
	settings := map[string]string{}
	for _, pair := range c.pairs(f) {
		if key := strings.ToLower(pair.key); slices.Contains(keys, key) {
			settings[key] = c.identifier(f.field, "The "+key+" of --"+f.name, pair.value)
		} else {
			c.Problems.Addf(f.field, "--%s has no key %s, so that was not applied. It takes %s.", f.name, excerpt(pair.key), strings.Join(keys, ", "))
		}
	}
	return settings
}
