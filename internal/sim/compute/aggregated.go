package compute

import (
	"encoding/json"
	"slices"
	"strings"
)

// SetUnreachable takes a zone or a region away from a project, or gives it back. The TPU API has its own switch.
func (e *Engine) SetUnreachable(project, location string, down bool) {
	defer e.edit()()
	e.project(project).location(location).down = down
}

// scopesOf returns, in order, the scopes in which a kind can live.
func (e *Engine) scopesOf(p *project, kind string) (scopes []*scope) {
	if kind == kindTemplates || kind == kindOperations {
		scopes = append(scopes, p.scope(global))
	}
	if slices.Contains([]string{kindTemplates, kindOperations, kindGroups, kindPolicies}, kind) {
		for _, region := range e.regions() {
			scopes = append(scopes, p.scope("regions/"+region))
		}
	}
	if kind != kindTemplates && kind != kindPolicies {
		for _, zone := range e.zones() {
			scopes = append(scopes, p.zone(zone))
		}
	}
	return scopes
}

func (e *Engine) aggregatedList(c *Call) ([]byte, *Error) {
	p, refusal := e.newPager(c)
	if refusal != nil {
		return nil, refusal
	}
	partial := c.partialByDefault() || strings.EqualFold(c.Query.Get("returnPartialSuccess"), "true")
	tell := !e.host.Quirks().UnreachablesOnce || c.Query.Get("pageToken") == ""
	itemsMask, wanted := c.mask.below("items")
	page, items := map[string]json.RawMessage{}, map[string]json.RawMessage{}
	var unreachables []string
	for _, s := range e.scopesOf(c.scope.project, c.kind) {
		if s.down && !partial {
			return nil, Unavailable()
		}
		if s.down && tell {
			unreachables = append(unreachables, e.unreachableNames(s)...)
		}
		fields, selected := itemsMask.below(s.path)
		if entry := p.scopeEntry(s, fields, tell); selected && len(entry) > 0 {
			items[s.path] = object(entry)
		}
	}
	if wanted && len(items) > 0 {
		page["items"] = object(items)
	}
	if len(unreachables) > 0 && c.kind != kindTemplates { // That list has no such field.
		c.mask.set(page, "unreachables", encode(unreachables))
	}
	c.mask.set(page, "kind", listKind(c.kind, "AggregatedList"))
	return p.finish(page)
}

func (p *pager) scopeEntry(s *scope, m mask, tellUnreachable bool) map[string]json.RawMessage {
	entry, kind := map[string]json.RawMessage{}, p.call.kind
	if s.down {
		if tellUnreachable {
			m.set(entry, "warning", warning("UNREACHABLE", "The scope '"+s.path+"' could not be reached.", s.path))
		}
		return entry
	}
	fields, wanted := m.below(kind)
	switch items := p.take(s.path, p.engine.resources(s, kind), fields); {
	case len(items) == 0:
		m.set(entry, "warning", warning("NO_RESULTS_ON_PAGE", "There are no results for scope '"+s.path+"' on this page.", s.path))
	case wanted:
		entry[kind] = array(items)
	}
	return entry
}

func (e *Engine) unreachableNames(s *scope) []string {
	return map[string][]string{"": {s.path}, "bare": {s.name()}, "link": {s.link()}}[e.host.Quirks().UnreachablesAs]
}
