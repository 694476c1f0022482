package tpuspec

// API is a version of the Cloud TPU API.
type API string

const (
	V2       API = "v2"
	V2Alpha1 API = "v2alpha1"
)
