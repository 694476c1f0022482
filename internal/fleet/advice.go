package fleet

// Advice says what happened and what to do next.
type Advice struct {
	Title   string
	Next    string
	Command string // a command that fixes it, where there is one
}

// AdviseRead is for a failure to read a project, which needs a lesser role than a change.
func (e *Error) AdviseRead(project string) Advice { return e.advise(project, "roles/tpu.viewer") }

func (e *Error) Advise(project string) Advice { return e.advise(project, "roles/tpu.admin") }

func (e *Error) advise(project, role string) Advice {
	if advice, ok := e.adviseCause(project); ok {
		return advice
	}
	if !e.Upstream {
		return Advice{Title: e.Message}
	}
	switch e.Kind {
	case Unauthenticated:
		return Advice{"Google rejected the credentials", "They have expired or were revoked. Sign in again on the server, or replace the key file.", loginCommand}
	case APIDisabled:
		return e.adviseDisabledAPI(project)
	case Permission:
		return Advice{"A permission is missing", "Grant the role to the account that tpuboard runs as. MEMBER is user:EMAIL or serviceAccount:EMAIL.",
			GrantCommand(project, "MEMBER", role)}
	case Quota:
		return Advice{Title: "Out of quota", Next: "Failed and suspended requests hold quota until they are deleted. Delete some, ask for less, or ask Google to raise the limit."}
	case Stockout:
		return Advice{Title: "No capacity in the zone", Next: "Try another zone, a smaller slice or another tier, or try again later."}
	case RateLimit:
		return Advice{Title: "Too many calls to Google", Next: "Wait a minute. Other tools in this project share the same limit."}
	case Invalid:
		return Advice{Title: "Google refused it as invalid", Next: "Correct what Google names, then try again."}
	case Exists:
		return Advice{Title: "That id is in use", Next: "Choose another id, or delete what holds this one. Node ids count too."}
	case NotFound:
		return Advice{Title: "Google could not find it", Next: "Check the name that Google gives. It may have been deleted, or belong to another zone, as a reservation or a disk can."}
	case WrongState:
		return Advice{Title: "Not allowed in its current state", Next: "Its state has probably moved on. Look at it again, then repeat the action if you still want it."}
	case Unavailable:
		return Advice{Title: "Google did not answer", Next: "This usually passes. If it lasts, check the server's network and Google Cloud's status page."}
	default:
		return Advice{Title: "Google reported an error", Next: "Try again. If it repeats, give Google's support the text below."}
	}
}

const loginCommand = "gcloud auth application-default login"

// adviseDisabledAPI names the project that Google names, which with a quota project is not the one that was read.
func (e *Error) adviseDisabledAPI(project string) Advice {
	advice := Advice{Title: "The Cloud TPU API is not enabled", Next: "Enable it in this project. That takes a few minutes to apply."}
	if e.Subject != project && ValidProject(e.Subject) {
		advice.Next = "Enable it in project " + e.Subject + ", which Google names. That is either " + project +
			" by its number, or the quota project of tpuboard's credentials. It takes a few minutes to apply."
		project = e.Subject
	}
	advice.Command = ShellLine("gcloud", "services", "enable", "tpu.googleapis.com", "--project="+project)
	return advice
}

func (e *Error) adviseCause(project string) (Advice, bool) {
	switch e.Cause {
	case NoCredentials:
		return Advice{"No Google credentials were found", "Sign in on the server, or set GOOGLE_APPLICATION_CREDENTIALS to a service-account key file.", loginCommand}, true
	case WrongProject:
		return Advice{"Google does not know this project", "Look up the project's id, which can differ from its name, and start tpuboard with that.", "gcloud projects list"}, true
	case QuotaProject:
		return Advice{"The credentials need a quota project", "Name a project where your account has serviceusage.services.use, then restart tpuboard.",
			ShellLine("gcloud", "auth", "application-default", "set-quota-project", project)}, true
	case BillingOff:
		return Advice{"Billing is off in this project", "Link a billing account to it.",
			ShellLine("gcloud", "billing", "projects", "link", project, "--billing-account=ACCOUNT_ID")}, true
	case ServiceAgent:
		return Advice{"Google's TPU service account lacks its role", "Google has two such accounts, each with a role of its own. Grant them again. NUMBER is the project's number.",
			GrantCommand(project, "serviceAccount:service-NUMBER@cloud-tpu.iam.gserviceaccount.com", "roles/tpu.serviceAgent") + "\n" +
				GrantCommand(project, "serviceAccount:service-NUMBER@gcp-sa-tpu.iam.gserviceaccount.com", "roles/cloudtpu.serviceAgent")}, true
	case MissingScope:
		return Advice{Title: "The credentials lack an OAuth scope",
			Next: "No role helps. Give the VM that tpuboard runs on the cloud-platform access scope, or set GOOGLE_APPLICATION_CREDENTIALS to a service-account key file."}, true
	case Perimeter:
		return Advice{Title: "A VPC Service Controls perimeter blocks the call",
			Next: "No role helps. Run tpuboard inside the perimeter, or ask whoever manages it to let tpuboard's account in. Give them Google's text."}, true
	case NoQueue:
		return Advice{Title: "This project has no allocation for that type in that zone",
			Next: "No role helps. Try another zone or another type, or ask Google for an allocation."}, true
	case ZeroQuota:
		return Advice{Title: "No quota for this type and tier here",
			Next: "The limit is 0, so freeing quota cannot help. Choose another zone, type or tier, or ask Google for quota."}, true
	case ComputeQuota:
		return Advice{Title: "Out of a Compute Engine quota",
			Next: "The project has reached its " + e.Subject + " limit. Free some, or ask Google to raise it. Asking again will fail until then."}, true
	case Aborted:
		return Advice{Title: "Google refused it, as something else was changing it", Next: "Nothing was done. Wait for the other change to end, then try again."}, true
	case ZoneBarred:
		return Advice{"This project may not use the zone", "Check the zone's spelling and the organisation's location policy.",
			ShellLine("gcloud", "compute", "tpus", "locations", "list", "--project="+project)}, true
	case AddressQuota:
		return Advice{Title: "Out of external IP addresses", Next: "Each worker takes one. Turn external IPs off, or raise the region's IN_USE_ADDRESSES quota."}, true
	case ReservationShort:
		return Advice{Title: "Not enough reserved capacity", Next: "Free some of the reservation, ask for a smaller slice, or use another tier."}, true
	case GoogleInternal:
		return Advice{Title: "Internal error at Google", Next: "Nothing suggests that the request is wrong. Try it again."}, true
	case Expired:
		return Advice{Title: "Its deadline passed before it was granted", Next: "Ask again with a later deadline, or in another zone."}, true
	case ZoneUnreachable:
		return Advice{Title: "The zone did not answer", Next: "Google could not reach it. What runs there may be fine, and tpuboard keeps asking."}, true
	default:
		return Advice{}, false
	}
}

func GrantCommand(project, member, role string) string {
	return ShellLine("gcloud", "projects", "add-iam-policy-binding", project, "--member="+member, "--role="+role)
}

// Brief fits a table cell.
func (e *Error) Brief() string {
	switch {
	case e.Cause == AddressQuota:
		return "No external IPs"
	case e.Cause == GoogleInternal:
		return "Internal error"
	case e.Cause == Expired:
		return "Deadline passed"
	case e.Kind == Stockout:
		return "No capacity"
	case e.Kind == Quota:
		return "Out of quota"
	case e.Kind == Other, e.Kind == Unavailable:
		return "Error at Google"
	}
	return Sentence(string(e.Kind))
}
