package sim

type wireLocation struct {
	Name       string `json:"name"`
	LocationID string `json:"locationId"`
}

type wireAcceleratorType struct {
	Name               string             `json:"name"`
	Type               string             `json:"type"`
	AcceleratorConfigs []*wireAccelerator `json:"acceleratorConfigs,omitempty"`
}

type wireRuntime struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

func (s *Sim) listLocations(c *call) ([]byte, *Status) {
	return list(s, c, func(st *site) *index[wireLocation] {
		var one index[wireLocation]
		one.put(st.zone.name, wireLocation{Name: st.location(), LocationID: st.zone.name})
		return &one
	}, encode)
}

func (s *Sim) listAcceleratorTypes(c *call) ([]byte, *Status) {
	return list(s, c, func(st *site) *index[wireAcceleratorType] {
		var types index[wireAcceleratorType]
		for name, sh := range s.shapes.all() {
			if !s.offers(st.zone, sh.family.name) {
				continue
			}
			t := wireAcceleratorType{Name: st.name(c.kind, name), Type: name}
			if config := sh.config(); config != nil {
				t.AcceleratorConfigs = []*wireAccelerator{config}
			}
			types.put(name, t)
		}
		return &types
	}, encode)
}

func (s *Sim) listRuntimeVersions(c *call) ([]byte, *Status) {
	return list(s, c, func(st *site) *index[wireRuntime] {
		names := []string{"tpu-vm-tf-2.18.0-pjrt", "tpu-vm-tf-2.18.0-pod-pjrt"}
		for _, f := range families() {
			names = append(names, f.runtime)
		}
		var runtimes index[wireRuntime]
		for _, name := range names {
			runtimes.put(name, wireRuntime{Name: st.name(c.kind, name), Version: name})
		}
		return &runtimes
	}, encode)
}
