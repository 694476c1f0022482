package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"tpuboard/internal/access"
	"tpuboard/internal/text"
)

type grantEntry struct {
	Role     string `json:"role"`
	Who      words  `json:"who"`
	Projects words  `json:"projects"`
}

type ownerEntry struct {
	Person  string `json:"person"`
	Label   string `json:"label"`
	Name    string `json:"name"`
	Creator string `json:"creator"`
}

var (
	emailPattern  = regexp.MustCompile(`^[^@\s*]+@[^@\s*]+\.[^@\s*]+$`)
	domainPattern = regexp.MustCompile(`^(?:\*?@)?([a-z0-9.-]+\.[a-z0-9-]+)$`)
)

// Policy reads what the file says about people, capacity and notifications.
func (s *Serve) Policy() (*access.Policy, error) {
	settings := map[string]json.RawMessage{}
	if s.Config != "" {
		var err error
		if settings, err = readSettings(string(s.Config)); err != nil {
			return nil, fmt.Errorf("%s: %w", s.Config, err)
		}
	}
	policy, err := s.policyFrom(settings)
	if err != nil && s.Config != "" {
		return nil, fmt.Errorf("%s: %w", s.Config, err)
	}
	return policy, err
}

func (s *Serve) policyFrom(settings map[string]json.RawMessage) (*access.Policy, error) {
	policy, err := s.policyOf(settings)
	if err != nil {
		return nil, err
	}
	// An empty list is meant, and ends access. A missing one may be a file that is half saved.
	if s.HasSignIn() && settings["roles"] == nil {
		return nil, errors.New("sign-in is set up, but nobody has a role; add `roles` to the --config file, as docs/team.md shows")
	}
	return policy, nil
}

func (s *Serve) policyOf(settings map[string]json.RawMessage) (*access.Policy, error) {
	policy := &access.Policy{Accounts: map[string][]string{}}
	var accounts map[string]words
	var written map[string]string
	var errs [12]error
	policy.Grants, errs[0] = entries(settings, "roles", s.grant)
	policy.Owners, errs[1] = entries(settings, "owners", ownerRule)
	policy.Limits, errs[2] = entries(settings, "quotas", s.limit)
	policy.Prices, errs[3] = entries(settings, "prices", s.price)
	policy.Allowances, errs[4] = entries(settings, "grants", s.allowance)
	policy.Contact, errs[5] = section[string](settings, "contact")
	accounts, errs[6] = section[map[string]words](settings, "service-accounts")
	policy.Webhooks, errs[7] = entries(settings, "webhooks", s.webhook)
	errs[8] = checkWebhookNames(policy.Webhooks)
	written, errs[9] = section[map[string]string](settings, "chat-ids")
	policy.ChatIDs, errs[10] = chatIDs(written)
	policy.PersonLimits, errs[11] = s.personLimits(settings)
	if err := errors.Join(errs[:]...); err != nil {
		return nil, err
	}
	for project, allowed := range accounts {
		policy.Accounts[lower(project)] = allowed
		if i := slices.IndexFunc(allowed, func(a string) bool { return a != access.DefaultAccount && !emailPattern.MatchString(a) }); i >= 0 {
			return nil, fmt.Errorf("service-accounts: %q is neither an address nor %q", allowed[i], access.DefaultAccount)
		}
	}
	return policy, s.checkWatched("service-accounts", slices.Sorted(maps.Keys(policy.Accounts)))
}

func (s *Serve) grant(entry grantEntry) (access.Grant, error) {
	grant := access.Grant{Projects: entry.Projects}
	for role := access.Viewer; role <= access.Admin; role++ {
		if strings.TrimSuffix(text.Keyword(entry.Role), "s") == role.String() {
			grant.Role = role
		}
	}
	switch {
	case grant.Role == access.NoRole:
		return grant, fmt.Errorf("the role is viewer, researcher or admin, not %q", entry.Role)
	case entry.Projects != nil && len(entry.Projects) == 0:
		return access.Grant{Role: grant.Role}, nil // a role in no project is nobody's
	}
	var err error
	if grant.Who, err = people(entry.Who); err != nil {
		return grant, err
	}
	return grant, s.checkWatched("projects", grant.Projects)
}

// people reads a `who`: addresses, and domains, to which it gives a leading @.
func people(written words) (named []string, err error) {
	for _, who := range written {
		if domain := domainPattern.FindStringSubmatch(who); domain != nil {
			who = "@" + domain[1]
		} else if !emailPattern.MatchString(who) {
			return nil, fmt.Errorf("%q is neither an email address nor a domain", who)
		}
		named = append(named, who)
	}
	return named, nil
}

func (s *Serve) checkWatched(key string, projects []string) error {
	for _, project := range projects {
		if !slices.Contains(s.Project, project) {
			return fmt.Errorf("%s names %q, which is not among the watched projects: %s", key, project, strings.Join(s.Project, ", "))
		}
	}
	return nil
}

func ownerRule(entry ownerEntry) (access.OwnerRule, error) {
	key, value, _ := strings.Cut(strings.ToLower(entry.Label), "=")
	rule := access.OwnerRule{
		Person: access.FoldAddress(entry.Person), LabelKey: strings.TrimSpace(key), LabelValue: strings.TrimSpace(value), Pattern: strings.TrimSpace(entry.Name),
	}
	var errCreator error
	rule.Creator, errCreator = creatorPattern(entry.Creator)
	switch _, err := path.Match(rule.Pattern, ""); {
	case !emailPattern.MatchString(rule.Person):
		return rule, fmt.Errorf("the person %q is not an email address", entry.Person)
	case errCreator != nil:
		return rule, errCreator
	case rule.LabelKey+rule.Pattern+rule.Creator == "":
		return rule, errors.New("give a `label`, a `name` pattern or a `creator`")
	case entry.Label != "" && (rule.LabelKey == "" || rule.LabelValue == ""):
		return rule, fmt.Errorf("the label %q is not key=value", entry.Label)
	case err != nil:
		return rule, fmt.Errorf("the name %q is not a pattern, such as vision-*", entry.Name)
	}
	return rule, nil
}
