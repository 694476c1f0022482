package handlers

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"tpuboard/internal/access"
	"tpuboard/internal/capacity"
	"tpuboard/internal/config"
	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
	"tpuboard/views"
)

// Each field of the file's sections is named here to be shown. What is not named, such as a webhook's address, never reaches a page.

// listOr joins a list in which nothing means everything.
func listOr[T ~string](items []T, empty string) string {
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = string(item)
	}
	return cmp.Or(strings.Join(words, ", "), empty)
}

// exactPrice has cents, and any finer digits that the file gives.
func exactPrice(usd float64) string {
	if cents := fmt.Sprintf("$%.2f", usd); len(cents) > len(fmt.Sprint("$", usd)) {
		return cents
	}
	return fmt.Sprint("$", usd)
}

// projectSections has the entries that apply in some of the projects.
func projectSections(policy *access.Policy, projects []string, unlimited bool) []views.ConfigSection {
	hidden := func(project string) bool { return project != "" && !unlimited && !slices.Contains(projects, project) }
	roles := views.ConfigSection{Key: "roles", Title: "Roles", Columns: []string{"Role", "Who", "Projects"}}
	for _, grant := range policy.Grants {
		if within := slices.DeleteFunc(slices.Clone(grant.Projects), hidden); len(grant.Who) > 0 && (len(grant.Projects) == 0 || len(within) > 0) {
			roles.Add(text.Sentence(grant.Role.String()), listOr(grant.Who, ""), listOr(within, "All"))
		}
	}
	accounts := views.ConfigSection{Key: "service-accounts", Title: "Service accounts", Columns: []string{"Project", "Researchers may attach"}}
	for _, project := range slices.DeleteFunc(slices.Sorted(maps.Keys(policy.Accounts)), hidden) {
		accounts.Add(project, listOr(policy.Accounts[project], "None"))
	}
	quotas := views.ConfigSection{Key: "quotas", Title: "Quotas", Columns: []string{"Project", "Where", "Applies to", "Limit"}}
	for _, limit := range policy.Limits {
		of, amount := limit.Family+" "+string(limit.Pool), text.Count(limit.Value, "chip")
		if perChip := capacity.Generation(limit.Family).CoresPerChip; perChip > 1 {
			amount = text.Count(limit.Value/perChip, "chip") + " (" + text.Count(limit.Value, "core") + ")"
		}
		if limit.Family == fleet.RequestCount {
			of, amount = "Requests", text.Number(limit.Value)
		}
		if !hidden(limit.Project) {
			quotas.Add(cmp.Or(limit.Project, "All"), cmp.Or(limit.Place, "Each zone"), of, amount)
		}
	}
	prices := views.ConfigSection{Key: "prices", Title: "Prices", Columns: []string{"Project", "Region", "Hardware", "Per chip-hour"}}
	for _, price := range policy.Prices {
		if !hidden(price.Project) {
			prices.Add(cmp.Or(price.Project, "All"), cmp.Or(price.Region, "All"), price.Family+" "+string(price.Tier), exactPrice(price.USD))
		}
	}
	grants := views.ConfigSection{Key: "grants", Title: "Grants", Columns: []string{"Project", "Zones", "Types", "Tiers", "Ends"}}
	for _, grant := range policy.Allowances {
		ends := "Never"
		if !grant.Until.IsZero() {
			ends = text.UTCText(grant.Until.Truncate(time.Minute))
		}
		if !hidden(grant.Project) {
			grants.Add(grant.Project, listOr(grant.Zones, "All"), listOr(grant.Types, "All"), listOr(grant.Tiers, "All"), ends)
		}
	}
	return []views.ConfigSection{roles, accounts, quotas, prices, grants}
}

// serverSections span all projects.
func serverSections(policy *access.Policy) []views.ConfigSection {
	limits := views.ConfigSection{Key: "limits", Title: "Limits for each person", Columns: []string{"Who", "Limit"}}
	for _, entry := range policy.PersonLimits {
		limits.Add(listOr(entry.Who, ""), entry.String())
	}
	owners := views.ConfigSection{Key: "owners", Title: "Owner rules", Columns: []string{"Owner", "Label", "Name", "Creator"}}
	for _, rule := range policy.Owners {
		owners.Add(rule.Person, cmp.Or(strings.Trim(rule.LabelKey+"="+rule.LabelValue, "="), "Any"), cmp.Or(rule.Pattern, "Any"), cmp.Or(rule.Creator, "Any"))
	}
	webhooks := views.ConfigSection{Key: "webhooks", Title: "Webhooks", Columns: []string{"Name", "Format", "Projects", "Owners", "Events", "Address, secret"}}
	for _, hook := range policy.Webhooks {
		format := map[bool]string{true: "Slack", false: "JSON"}[hook.Slack]
		webhooks.Add(config.WithoutCredentials(hook.Name), format, listOr(hook.Projects, "All"), listOr(hook.Owners, "All"), listOr(hook.Topics, "All"), "Hidden")
	}
	chatIDs := views.ConfigSection{Key: "chat-ids", Title: "Chat ids", Columns: []string{"Who", "Slack member id"}}
	for _, who := range slices.Sorted(maps.Keys(policy.ChatIDs)) {
		chatIDs.Add(who, policy.ChatIDs[who])
	}
	contact := views.ConfigSection{Key: "contact", Title: "Contact", Columns: []string{"Whom to ask for a role"}}
	if policy.Contact != "" {
		contact.Add(config.WithoutCredentials(policy.Contact))
	}
	return []views.ConfigSection{limits, owners, webhooks, chatIDs, contact}
}
