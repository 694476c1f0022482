package compute

import (
	"hash/crc32"
	"strconv"
	"strings"
	"time"
)

// fixed is a resource that is made for one reply.
type fixed struct {
	meta
	body []byte
}

func (f *fixed) encode(*Engine) []byte { return f.body }

func catalogHeader(kind, name, link string) header {
	id := strconv.FormatUint(uint64(crc32.ChecksumIEEE([]byte(name))), 10)
	return header{Kind: "compute#" + kind, ID: id, Created: stamp(time.Unix(0, 0)), Name: name, SelfLink: link}
}

func machineType(s *scope, name string) resource {
	type accelerator struct {
		Type  string `json:"guestAcceleratorType"`
		Count int    `json:"guestAcceleratorCount"`
	}
	f, m := &fixed{meta: meta{scope: s, kind: kindMachineTypes, name: name}}, machineNamed(name)
	body := struct {
		header
		Accelerators []accelerator `json:"accelerators,omitempty"`
	}{header: catalogHeader("machineType", name, f.link())}
	body.Zone = s.name() // a bare name, unlike any other resource's
	if m.chips > 0 {
		body.Accelerators = []accelerator{{m.family.prefix, m.chips}}
	}
	f.body = encode(body)
	return f
}

func (e *Engine) machineTypeResources(s *scope) (all []resource) {
	for _, name := range e.machineTypes(s.name()) {
		all = append(all, machineType(s, name))
	}
	return all
}

// place describes a zone or a region.
func (e *Engine) place(s *scope) resource {
	body := struct {
		header
		Status string   `json:"status"`
		Zones  []string `json:"zones,omitempty"`
	}{header: catalogHeader("region", s.name(), s.link()), Status: "UP"}
	if s.zonal() {
		body.Kind, body.Region = "compute#zone", s.project.scope("regions/"+s.region()).link()
	} else {
		for _, zone := range e.zonesOf(s.name()) {
			body.Zones = append(body.Zones, s.project.zone(zone).link())
		}
	}
	return &fixed{meta{scope: s, name: s.name()}, encode(body)}
}

func (e *Engine) getPlace(c *Call) ([]byte, *Error) {
	return c.mask.apply(e.place(c.scope).encode(e)), nil
}

func (e *Engine) listPlaces(c *Call) ([]byte, *Error) {
	names := e.zones()
	if c.kind == "regions" {
		names = e.regions()
	}
	var all []resource
	for _, name := range names {
		all = append(all, e.place(c.scope.project.scope(c.kind+"/"+name)))
	}
	return e.page(c, c.kind, "items", all)
}

func (p *project) defaultAccount() string {
	return p.number + "-compute@developer.gserviceaccount.com"
}

func (e *Engine) getProject(c *Call) ([]byte, *Error) {
	p := c.scope.project
	return c.mask.apply(encode(struct {
		header
		Account string `json:"defaultServiceAccount"`
	}{catalogHeader("project", p.id, linkBase+"projects/"+p.id), p.defaultAccount()})), nil
}

// checkImage knows the families of Google's TPU images. Any other image is taken to exist.
func checkImage(link string) *Error {
	name := lastPart(link)
	byFamily := strings.Contains(link, "/family/") || strings.Contains(link, "/imageFamilyViews/")
	if byFamily && strings.Contains(link, "projects/"+imageProject+"/") && name != imageBefore7 && name != image7 {
		return notFound("projects/" + imageProject + "/global/images/family/" + name)
	}
	return nil
}

func (e *Engine) getImage(c *Call) ([]byte, *Error) {
	images, name := "projects/"+c.Project+"/global/images/", c.id
	if c.route.method != "images.get" {
		if refusal := checkImage(images + "family/" + c.id); refusal != nil {
			return nil, refusal
		}
		name += "-simulated"
	}
	image := encode(catalogHeader("image", name, linkBase+images+name))
	if c.kind == "imageFamilyViews" {
		image = []byte(`{"image":` + string(image) + `}`)
	}
	return c.mask.apply(image), nil
}
