package fleet

// RuleReason is a code for why a rule waits or has ended. It is stored and is in the API, so a code never changes, while Rule.Next may be reworded.
type RuleReason string

// Why any kind of rule waits, or has ended.
const (
	ReasonPaused    RuleReason = "paused"
	ReasonReadOnly  RuleReason = "read-only"
	ReasonStale     RuleReason = "stale"
	ReasonBusy      RuleReason = "busy"
	ReasonBackoff   RuleReason = "backoff"
	ReasonNotListed RuleReason = "not-listed"
	ReasonStopped   RuleReason = "stopped"
	ReasonNoRights  RuleReason = "no-rights"
)

// Why a keep-alive waits.
const (
	ReasonWatching              RuleReason = "watching"
	ReasonWatchingUntilDeadline RuleReason = "watching-until-deadline"
	ReasonAwaitingSuspension    RuleReason = "awaiting-suspension"
	ReasonAwaitingCause         RuleReason = "awaiting-cause"
	ReasonNodesRemain           RuleReason = "nodes-remain"
	ReasonGrace                 RuleReason = "grace"
	ReasonHourBudget            RuleReason = "hour-budget"
	ReasonDayBudget             RuleReason = "day-budget"
	ReasonOverLimit             RuleReason = "over-limit"
	ReasonRequeuing             RuleReason = "requeuing"
)

// Why a keep-alive has ended.
const (
	ReasonEndDate          RuleReason = "end-date"
	ReasonDeleted          RuleReason = "deleted"
	ReasonOwnerChanged     RuleReason = "owner-changed"
	ReasonEndedByPerson    RuleReason = "ended-by-person"
	ReasonEndedByUnknown   RuleReason = "ended-by-unknown"
	ReasonRunTimeUp        RuleReason = "run-time-up"
	ReasonExpired          RuleReason = "expired"
	ReasonDeadlinePassed   RuleReason = "deadline-passed"
	ReasonUnknownFailure   RuleReason = "unknown-failure"
	ReasonPermanentFailure RuleReason = "permanent-failure"
	ReasonRequeueRefused   RuleReason = "requeue-refused"
	ReasonRequeueFailed    RuleReason = "requeue-failed"
	ReasonRequeueUnclear   RuleReason = "requeue-unclear"
	ReasonRecreateFailed   RuleReason = "recreate-failed"
	ReasonLeaseEnded       RuleReason = "lease-ended"
	// ReasonReplaced also ends a janitor when another is set for its project.
	ReasonReplaced RuleReason = "replaced"
)

// Why a race waits, or has ended. One that races again shares others with a keep-alive.
const (
	ReasonDelayed        RuleReason = "delayed"
	ReasonRacing         RuleReason = "racing"
	ReasonDeletingLosers RuleReason = "deleting-losers"
	ReasonWon            RuleReason = "won"
	ReasonNotGranted     RuleReason = "not-granted"
	ReasonCancelled      RuleReason = "cancelled"
	ReasonLoserLeft      RuleReason = "loser-left"
)

// Why a lease waits, or has ended. It shares others with a keep-alive.
const (
	ReasonWarned       RuleReason = "warned"
	ReasonProtected    RuleReason = "protected"
	ReasonDeleting     RuleReason = "deleting"
	ReasonDeleteFailed RuleReason = "delete-failed"
)

// What a janitor is doing.
const (
	ReasonPreviewing RuleReason = "previewing"
	ReasonSweeping   RuleReason = "sweeping"
)
