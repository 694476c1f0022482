package signin

import "testing"

func TestOnlyGoogleIsAskedForAHostedDomain(t *testing.T) {
	for issuer, want := range map[string]bool{"https://accounts.google.com": true, "https://id.example.org": false} {
		if got := NewOIDC(issuer, "id", "secret").Google; got != want {
			t.Errorf("%s: %v", issuer, got)
		}
	}
}
