package fleet

import (
	"testing"
)

func FuzzName(f *testing.F) {
	f.Add("projects/lab/locations/us-east5-a/queuedResources/A_b.c~d+e%f")
	f.Add(" projects/x:y/locations/-/nodes/..\n")
	f.Fuzz(func(t *testing.T, text string) {
		name, err := ParseName(text)
		if err != nil {
			return
		}
		if again, err := ParseName(name.String()); err != nil || again != name {
			t.Fatalf("%q reads as %+v, and that as %+v: %v", text, name, again, err)
		}
	})
}
