package compute

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"math"
	"slices"
	"strconv"
	"strings"
)

const maxPage = 500

// pager cuts one page out of the resources of one or more scopes. A token marks the last item passed, so a paged list is no snapshot.
type pager struct {
	engine    *Engine
	call      *Call
	keep      filter
	newest    bool   // newest first, not by name
	after     string // the position in the token
	last      string // the position reached
	room      int
	more      bool
	discarded int
}

func (e *Engine) newPager(c *Call) (*pager, *Error) {
	keep, refusal := e.parseFilter(c.Query.Get("filter"))
	if refusal != nil {
		return nil, refusal
	}
	size, err := strconv.Atoi(cmp.Or(c.Query.Get("maxResults"), "0"))
	if err != nil || size < 0 || size > maxPage {
		return nil, invalid("maxResults", c.Query.Get("maxResults"), "Must be between 0 and 500.")
	}
	order := c.Query.Get("orderBy")
	p := &pager{engine: e, call: c, keep: keep, newest: order == "creationTimestamp desc"}
	if !p.newest && order != "" && order != "name" {
		return nil, invalid("orderBy", order, "Only name and creationTimestamp desc are supported.")
	}
	p.room = min(cmp.Or(size, maxPage), cmp.Or(e.host.Quirks().PageSize, maxPage))
	token := c.Query.Get("pageToken")
	if token == "" {
		p.more = e.host.Quirks().SparsePages && c.path == ""
		return p, nil
	}
	text, err := base64.RawURLEncoding.DecodeString(token)
	after, ok := strings.CutPrefix(string(text), p.seal())
	if err != nil || !ok {
		return nil, invalid("pageToken", token, "Supplied restart token corresponds to a different query.")
	}
	p.after, p.last = after, after
	return p, nil
}

// seal ties a token to its query.
func (p *pager) seal() string {
	c := p.call
	return fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(c.Method()+c.Name()+c.Query.Get("filter")+c.Query.Get("orderBy"))))
}

func (p *pager) key(r resource) string {
	if p.newest {
		return fmt.Sprintf("%019d %s", math.MaxInt64-r.info().created.UnixMilli(), r.info().name)
	}
	return r.info().name
}

// unseen returns the resources of a scope that come after the token.
func (p *pager) unseen(path string, all []resource) []resource {
	if p.newest {
		all = slices.SortedFunc(slices.Values(all), func(a, b resource) int { return cmp.Compare(p.key(a), p.key(b)) })
	}
	afterPath, afterKey, _ := strings.Cut(p.after, " ")
	switch {
	case p.more || path < afterPath:
		return nil
	case path > afterPath:
		return all
	}
	i, found := slices.BinarySearchFunc(all, afterKey, func(r resource, key string) int { return cmp.Compare(p.key(r), key) })
	if found {
		i++
	}
	return all[i:]
}

// take returns this page's share of a scope's resources, which are in order of name.
func (p *pager) take(path string, all []resource, fields mask) (items [][]byte) {
	sparse := p.engine.host.Quirks().SparsePages
	var last resource
	for _, r := range p.unseen(path, all) {
		if !p.engine.visible(r) || (len(p.call.Omit) > 0 && slices.Contains(p.call.Omit, r.info().fullName())) {
			continue
		}
		kept := p.keep(r)
		if p.room == 0 && (kept || sparse) {
			p.more = true
			break
		}
		last = r
		if kept || sparse {
			p.room--
		}
		if kept {
			items = append(items, p.encode(r, fields))
		} else {
			p.discarded++
		}
	}
	if last != nil {
		p.last = path + " " + p.key(last)
	}
	return items
}

// encode keeps the JSON of a TPU VM until anything changes, since every poll lists them all.
func (p *pager) encode(r resource, fields mask) []byte {
	v, ok := r.(*vm)
	if !ok || v.batch.machine.chips == 0 {
		return fields.apply(r.encode(p.engine))
	}
	if key := (listingKey{p.engine.revision, p.call.route, p.call.Query.Get("fields")}); v.listedAs != key {
		v.listedAs, v.listed = key, fields.apply(v.encode(p.engine))
	}
	return v.listed
}

type listingKey struct {
	revision int
	route    *route
	fields   string
}

// finish adds the token to a page, and charges for its filter.
func (p *pager) finish(page map[string]json.RawMessage) ([]byte, *Error) {
	c := p.call
	if !p.engine.affordsFilter(c.scope.project, p.discarded) {
		if !p.engine.host.Quirks().OverheadAsWarning {
			return nil, RateLimited("compute.googleapis.com/filtered_list_cost_overhead", c.Project)
		}
		clear(page)
		c.mask.set(page, "warning", warning("LIST_OVERHEAD_QUOTA_EXCEED", "Resource can't be retrieved due to list overhead quota exceed.", c.scope.path))
		return object(page), nil
	}
	token := base64.RawURLEncoding.EncodeToString([]byte(p.seal() + p.last))
	if c.RepeatToken {
		token = cmp.Or(c.Query.Get("pageToken"), token)
	}
	if p.more || c.RepeatToken {
		c.mask.set(page, "nextPageToken", encode(token))
	}
	return object(page), nil
}

func warning(code, message, scope string) []byte {
	return encode(struct {
		Code    string `json:"code"`
		Message string `json:"message"`
		Data    []pair `json:"data"`
	}{code, message, []pair{{"scope", scope}}})
}

func listKind(kind, suffix string) []byte {
	singular := strings.TrimSuffix(strings.Replace(kind, "Policies", "Policy", 1), "s")
	return encode("compute#" + singular + suffix)
}

func (e *Engine) resources(s *scope, kind string) []resource {
	if kind == kindMachineTypes && s.zonal() {
		return e.machineTypeResources(s)
	}
	return s.table(kind).all()
}

func (e *Engine) list(c *Call) ([]byte, *Error) {
	return e.page(c, c.kind, "items", e.resources(c.scope, c.kind))
}

// page answers a list of one scope. An empty kind leaves that field out.
func (e *Engine) page(c *Call, kind, member string, all []resource) ([]byte, *Error) {
	p, refusal := e.newPager(c)
	if refusal != nil {
		return nil, refusal
	}
	p.more = false // only an aggregated list begins with an empty page
	page := map[string]json.RawMessage{}
	if kind != "" {
		c.mask.set(page, "kind", listKind(kind, "List"))
	}
	fields, wanted := c.mask.below(member)
	if items := p.take(c.scope.path, all, fields); wanted && len(items) > 0 {
		page[member] = array(items)
	}
	return p.finish(page)
}

func (e *Engine) get(c *Call) ([]byte, *Error) {
	r, ok := c.scope.table(c.kind).byName[c.id]
	if c.kind == kindMachineTypes && slices.Contains(e.machineTypes(c.scope.name()), c.id) {
		r, ok = machineType(c.scope, c.id), true
	}
	if !ok || !e.visible(r) {
		return nil, notFound(c.relative())
	}
	return c.mask.apply(r.encode(e)), nil
}
