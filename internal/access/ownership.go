package access

import (
	"bytes"
	"encoding/json"
	"slices"
)

// Ownership is all of a policy that decides who owns what nobody has claimed. Reports store it, to notice when it changes.
type Ownership struct {
	Rules     []OwnerRule
	Grants    []Grant
	Unmanaged []string
}

func (p *Policy) Ownership() Ownership {
	if p.heldOver != nil {
		return *p.heldOver
	}
	return Ownership{p.Owners, p.Grants, p.Unmanaged}
}

// Policy answers questions about owners, and no others.
func (o Ownership) Policy() *Policy {
	return &Policy{Owners: o.Rules, Grants: o.Grants, Unmanaged: o.Unmanaged}
}

// WithOwnership gives people the rights of this policy, while owners stay as they were under another.
func (p *Policy) WithOwnership(o Ownership) *Policy {
	mixed := *p
	mixed.Owners, mixed.heldOver = o.Rules, &o
	return &mixed
}

// WithUnmanaged returns the policy itself if it has these addresses already.
func (p *Policy) WithUnmanaged(addresses []string) *Policy {
	if slices.Equal(p.Unmanaged, addresses) {
		return p
	}
	changed := *p
	changed.Unmanaged = addresses
	return &changed
}

func (o Ownership) Equal(other Ownership) bool {
	return slices.Equal(o.Rules, other.Rules) && slices.Equal(o.Unmanaged, other.Unmanaged) &&
		slices.EqualFunc(o.Grants, other.Grants, func(a, b Grant) bool {
			return a.Role == b.Role && slices.Equal(a.Who, b.Who) && slices.Equal(a.Projects, b.Projects)
		})
}

// UnmarshalJSON also reads a bare list of rules, which earlier releases stored.
func (o *Ownership) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte("[")) {
		return json.Unmarshal(data, &o.Rules)
	}
	type fields Ownership
	return json.Unmarshal(data, (*fields)(o))
}
