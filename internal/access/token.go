package access

import (
	"fmt"
	"slices"
	"time"
)

// Token is a personal API token, or the secret of a display link. Only its hash is kept.
type Token struct {
	Key     int64
	Display bool
	Owner   string
	Label   string
	// Projects are those that a display link shows. Nil means all.
	Projects          []string
	Created, LastUsed time.Time
	Revoked           bool
	// MadeUnder is the hash of the admin token, for one that TokenAdmin owns.
	MadeUnder string
}

func (t *Token) Noun() string {
	if t.Display {
		return "display link"
	}
	return "API token"
}

// String names it in the audit trail.
func (t *Token) String() string { return fmt.Sprintf("the %s %q of %s", t.Noun(), t.Label, t.Owner) }

// MayRevoke allows a person's own tokens, and those that reach only projects of which they are an admin.
// owner is the token's owner, with the rights that they have now.
func (p Person) MayRevoke(token *Token, owner Person) bool {
	if token.Owner == p.Name || p.Unlimited {
		return true
	}
	reach := token.Projects
	switch {
	case token.Display:
	case owner.Unlimited:
		return false
	case owner.Is(Researcher):
		// That they can also read elsewhere must not keep an admin from stopping what acts in their project.
		reach = owner.Where(Researcher)
	default:
		reach = owner.Projects
	}
	return len(reach) > 0 && !slices.ContainsFunc(reach, func(project string) bool { return p.Roles[project] < Admin })
}
