package compute

import (
	"cmp"
	"net/http"
	"strings"
)

// part is what a group is made from: a template or a workload policy.
type part struct {
	meta
	busy     bool // being created or deleted
	template templateBody
	policy   policyBody
}

func (p *part) encode(*Engine) []byte {
	if p.kind == kindTemplates {
		p.template.header = p.header("instanceTemplate")
		return encode(p.template)
	}
	p.policy.header, p.policy.Status = p.header("resourcePolicy"), "READY"
	return encode(p.policy)
}

func (e *Engine) insertTemplate(c *Call) (*operation, *Error) {
	const at = "resource.properties"
	body, refusal := decode[templateBody](c.body)
	props := &body.Properties
	if refusal := cmp.Or(refusal, checkName(body.Name), checkProperties(props, at)); refusal != nil {
		return nil, refusal
	}
	for _, name := range []string{props.MachineType, props.Disks[0].Params.Type} {
		if strings.Contains(name, "/") {
			return nil, invalid(at, name, "A template takes the name of a machine or disk type, not a URL.")
		}
	}
	props.fillDefaults()
	return e.insertPart(c, &part{template: body})
}

func (e *Engine) insertPolicy(c *Call) (*operation, *Error) {
	const at = "resource.workloadPolicy."
	body, refusal := decode[policyBody](c.body)
	w := body.Workload
	if refusal := cmp.Or(refusal, checkName(body.Name), checkEnum(at+"type", w.Type, "HIGH_THROUGHPUT", "HIGH_AVAILABILITY")); refusal != nil {
		return nil, refusal
	}
	if w.Type == "" || (w.Topology != "" && (w.Type != "HIGH_THROUGHPUT" || !topologyPattern.MatchString(w.Topology))) {
		return nil, invalid(at+"acceleratorTopology", w.Topology, "A policy needs a type, and a topology such as 4x4 needs HIGH_THROUGHPUT.")
	}
	return e.insertPart(c, &part{policy: body})
}

func (e *Engine) insertPart(c *Call, p *part) (*operation, *Error) {
	if refusal := c.checkFree(); refusal != nil {
		return nil, refusal
	}
	p.meta, p.busy = e.newMeta(c.scope, c.kind, c.id, 0), true
	add(p)
	e.after(e.host.Timing().Admit, func() { p.busy = false })
	return e.finishAfter(e.host.Timing().Admit, e.begin("insert", &p.meta)), nil
}

func (e *Engine) deletePart(c *Call) (*operation, *Error) {
	p, refusal := target[*part](e, c)
	switch {
	case refusal != nil:
		return nil, refusal
	case p.busy:
		return nil, NotReady(p.relative())
	}
	if g, used := e.userOf(p); used {
		return nil, failure(http.StatusBadRequest, "resourceInUseByAnotherResource", "RESOURCE_IN_USE_BY_ANOTHER_RESOURCE",
			"The resource '%s' is already being used by '%s'", p.relative(), g.relative())
	}
	p.busy = true
	e.after(e.host.Timing().Admit, func() { drop(p) })
	return e.finishAfter(e.host.Timing().Admit, e.begin("delete", &p.meta)), nil
}

func (e *Engine) userOf(p *part) (*group, bool) {
	for _, s := range e.scopesOf(p.scope.project, kindGroups) {
		for _, r := range s.table(kindGroups).all() {
			if g, ok := r.(*group); ok && (g.template == p || g.policy == p) {
				return g, true
			}
		}
	}
	return nil, false
}

// linkedPart finds a part that a group in some scope may use.
func (e *Engine) linkedPart(from *scope, field, kind, link string) (*part, *Error) {
	relative := strings.TrimPrefix(from.project.absolute(link), linkBase)
	words := strings.Split(relative, "/")
	n := len(words)
	if n < 5 || words[n-2] != kind {
		return nil, invalid(field, link, "The URL is malformed.")
	}
	path := strings.Join(words[2:n-2], "/")
	if e.projects[words[1]] != from.project || (path != global && path != "regions/"+from.region()) {
		return nil, invalid(field, link, "It must be in the project and the region of the group.")
	}
	p, ok := find[*part](from.project.scope(path), kind, words[n-1])
	switch {
	case !ok:
		return nil, notFound(relative)
	case p.busy:
		return nil, NotReady(relative)
	}
	return p, nil
}
