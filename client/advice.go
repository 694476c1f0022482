package client

import (
	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

// Service is one of Google's APIs, as advice names it.
type Service struct {
	Title, Name string // such as Cloud TPU API and tpu.googleapis.com
}

// Advise covers the failures that any of Google's APIs can have. role is the one that the failed call needs.
func (s Service) Advise(e *fleet.Error, project, role string) fleet.Advice {
	if advice, ok := adviseSubkind(e, project); ok {
		return advice
	}
	if !e.Upstream {
		return fleet.Advice{Title: e.Message}
	}
	switch e.Kind {
	case fleet.Unauthenticated:
		return fleet.Advice{Title: "Google rejected the credentials", Next: "They have expired or were revoked. Sign in again on the server, or replace the key file.",
			Command: loginCommand}
	case fleet.APIDisabled:
		return s.adviseDisabled(e, project)
	case fleet.Permission:
		return fleet.Advice{Title: "A permission is missing", Next: "Grant the role to the account that tpuboard runs as. MEMBER is user:EMAIL or serviceAccount:EMAIL.",
			Command: fleet.GrantCommand(project, "MEMBER", role)}
	case fleet.Quota:
		return fleet.Advice{Title: "Out of quota", Next: "Free some, ask for less, or ask Google to raise the limit."}
	case fleet.Stockout:
		return fleet.Advice{Title: "No capacity in the zone", Next: "Try another zone, a smaller slice or another tier, or try again later."}
	case fleet.RateLimit:
		return fleet.Advice{Title: "Too many calls to Google", Next: "Wait a minute. Other tools in this project share the same limit."}
	case fleet.Invalid:
		return fleet.Advice{Title: "Google refused it as invalid", Next: "Correct what Google names, then try again."}
	case fleet.Exists:
		return fleet.Advice{Title: "That id is in use", Next: "Choose another id, or delete what holds this one. Node ids count too."}
	case fleet.NotFound:
		return fleet.Advice{Title: "Google could not find it", Next: "Check the name that Google gives. It may have been deleted, or belong to another zone, as a reservation or a disk can."}
	case fleet.WrongState:
		return fleet.Advice{Title: "Not allowed in its current state", Next: "Its state has probably moved on. Look at it again, then repeat the action if you still want it."}
	case fleet.Unavailable:
		return fleet.Advice{Title: "Google did not answer", Next: "This usually passes. If it lasts, check the server's network and Google Cloud's status page."}
	default:
		return fleet.Advice{Title: "Google reported an error", Next: "Try again. If it repeats, give Google's support the text below."}
	}
}

const loginCommand = "gcloud auth application-default login"

// adviseDisabled advises enabling the API in the project that Google's error names. With
// a quota project, that is not the project being read.
func (s Service) adviseDisabled(e *fleet.Error, project string) fleet.Advice {
	advice := fleet.Advice{Title: "The " + s.Title + " is not enabled", Next: "Enable it in this project. That takes a few minutes to apply."}
	if e.Subject != project && fleet.ValidProject(e.Subject) {
		advice.Next = "Enable it in project " + e.Subject + ", which Google names. That is either " + project +
			" by its number, or the quota project of tpuboard's credentials. It takes a few minutes to apply."
		project = e.Subject
	}
	advice.Command = text.ShellLine("gcloud", "services", "enable", s.Name, "--project="+project)
	return advice
}

func adviseSubkind(e *fleet.Error, project string) (fleet.Advice, bool) {
	switch e.Subkind {
	case NoCredentials:
		return fleet.Advice{Title: "No Google credentials were found", Next: "Sign in on the server, or set GOOGLE_APPLICATION_CREDENTIALS to a service-account key file.",
			Command: loginCommand}, true
	case WrongProject:
		return fleet.Advice{Title: "Google does not know this project", Next: "Look up the project's id, which can differ from its name, and give tpuboard that.",
			Command: "gcloud projects list"}, true
	case QuotaProject:
		return fleet.Advice{Title: "The credentials need a quota project", Next: "Name a project where your account has serviceusage.services.use, then restart tpuboard.",
			Command: text.ShellLine("gcloud", "auth", "application-default", "set-quota-project", project)}, true
	case BillingOff:
		return fleet.Advice{Title: "Billing is off in this project", Next: "Link a billing account to it.",
			Command: text.ShellLine("gcloud", "billing", "projects", "link", project, "--billing-account=ACCOUNT_ID")}, true
	case MissingScope:
		return fleet.Advice{Title: "The credentials lack an OAuth scope",
			Next: "No role helps. Give the VM that tpuboard runs on the cloud-platform access scope, or set GOOGLE_APPLICATION_CREDENTIALS to a service-account key file."}, true
	case Perimeter:
		return fleet.Advice{Title: "A VPC Service Controls perimeter blocks the call",
			Next: "No role helps. Run tpuboard inside the perimeter, or ask whoever manages it to let tpuboard's account in. Give them Google's text."}, true
	case Aborted:
		return fleet.Advice{Title: "Google refused it, as something else was changing it", Next: "Nothing was done. Wait for the other change to end, then try again."}, true
	case fleet.GoogleInternal:
		return fleet.Advice{Title: "Internal error at Google", Next: "Nothing suggests that the request is wrong. Try it again."}, true
	case fleet.ZoneUnreachable:
		return fleet.Advice{Title: "The zone did not answer", Next: "Google could not reach it. What runs there may be fine, and tpuboard keeps asking."}, true
	default:
		return fleet.Advice{}, false
	}
}
