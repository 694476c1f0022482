package fleet

// Catalogue is what one zone offers a project. It can omit things that work, so it only suggests.
type Catalogue struct {
	Types    []string `json:"types,omitempty"`
	Runtimes []string `json:"runtimes,omitempty"`
}
