package computespec

import (
	"strings"
	"testing"
)

func TestGuarantee9NoFormOfMetadataKeepsItsValues(t *testing.T) {
	for _, document := range []string{
		`{"name": "kept", "metadata": {"fingerprint": "secret", "items": [{"key": "token", "value": "secret"}]}}`,
		` {"template": {"name": "kept", "properties": {"metadata": {"items": [{"key": "token", "value": "secret", "new": "secret"}]}}}}`,
		`{"group": {"name": "kept", "allInstancesConfig": {"properties": {"metadata": {"token": "secret", "items": "secret"}}}}}`,
		`{"token": [{"name": "kept", "metadata": ["secret"]}]}`,
	} {
		got := string(WithholdDocument([]byte(document)))
		if strings.Contains(got, "secret") || !strings.Contains(got, `"kept"`) || !strings.Contains(got, `"token"`) {
			t.Errorf("%s became %s", document, got)
		}
	}
}
