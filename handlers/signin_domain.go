package handlers

import (
	"maps"
	"net/http"

	"tpuboard/internal/access"
)

// admit records what a provider has proved about someone, and returns the rights that follow.
func (s *Server) admit(r *http.Request, identity access.Identity) access.Person {
	if err := s.Store.NoteIdentity(r.Context(), identity); err != nil {
		// A full disk must not lock everyone out.
		s.Log.Error("cannot store a sign-in", "error", err)
	}
	return s.Store.Person(identity.Address)
}

// mustProveDomain reports an address whose session may hold a domain's role that Google has never confirmed.
func (s *Server) mustProveDomain(address string) bool {
	_, known := s.Store.Managed(address)
	return s.OIDC.Google && !known && s.Store.Policy().GrantsToDomainOf(address)
}

// withheldDomain is the domain whose roles someone would have if it managed their account. It is empty if there is none.
func (s *Server) withheldDomain(address string) string {
	ifManaged := s.Store.Policy().Person(address, s.Store.Scope().Projects)
	if !maps.Equal(ifManaged.Roles, s.Store.Person(address).Roles) {
		return access.Domain(address)
	}
	return ""
}
