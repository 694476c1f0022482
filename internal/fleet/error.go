package fleet

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"tpuboard/internal/text"
)

// Kind is the class of a failure, as scripts see it.
type Kind string

const (
	Invalid         Kind = "invalid"
	Unauthenticated Kind = "unauthenticated"
	Permission      Kind = "permission"
	NotFound        Kind = "not-found"
	Exists          Kind = "exists"
	WrongState      Kind = "state"
	Changed         Kind = "changed"
	Quota           Kind = "quota"
	Stockout        Kind = "stockout"
	RateLimit       Kind = "rate-limit"
	APIDisabled     Kind = "api-disabled"
	Unavailable     Kind = "unavailable"
	Other           Kind = "other"
)

// OverLimit is tpuboard's refusal of what a person's limit does not allow.
const OverLimit Kind = "limit"

// Kinds are those that a call to Google can fail with.
func Kinds() []Kind {
	return []Kind{Invalid, Unauthenticated, Permission, NotFound, Exists, WrongState, Changed, Quota, Stockout, RateLimit, APIDisabled, Unavailable, Other}
}

// Subkind narrows a Kind where the remedy differs. Those below affect decisions outside the source, and a source may add its own.
type Subkind string

const (
	ZoneBarred      Subkind = "zone-barred"
	AddressQuota    Subkind = "address-quota"
	GoogleInternal  Subkind = "internal"
	TimedOut        Subkind = "timeout"
	DeadlinePassed  Subkind = "expired"
	ZoneUnreachable Subkind = "unreachable"
	NoQueue         Subkind = "no-queue"
	ZeroQuota       Subkind = "zero-quota"
	Restored        Subkind = "restored"
	// NotReady marks a refusal that passes by itself, once Google has finished another change.
	NotReady Subkind = "not-ready"
	// SomeoneElses marks a part that has the name of one of ours, and is not.
	SomeoneElses Subkind = "someone-elses"
	// NotServed marks a 403 or 404 from something in the API's place, such as a proxy that knows only other APIs.
	NotServed Subkind = "not-served"
	// Refused marks a clear refusal of a kind that tpuboard does not know.
	Refused Subkind = "refused"
)

// Error is a failure whose message is safe to show. It is stored as JSON.
type Error struct {
	Kind    Kind     `json:"kind"`
	Subkind Subkind  `json:"cause,omitempty"`
	Message string   `json:"message"`
	Details []string `json:"details,omitempty"`
	// Subject is the quota or the project that Google's text names, where the remedy needs it.
	Subject string `json:"subject,omitempty"`
	// Aftermath says what a failed action has changed all the same.
	Aftermath string `json:"-"`
	// Upstream marks a failure of a call to Google; tpuboard's own refusals explain themselves.
	Upstream bool `json:"upstream,omitempty"`
}

func (e *Error) Error() string { return e.Message }

// Text is the whole failure on one line, for JSON and CSV.
func (e *Error) Text() string {
	parts := []string{e.Message}
	if !e.Upstream {
		parts = append(parts, e.Details...)
	}
	return strings.TrimSpace(strings.Join(append(parts, e.Aftermath), " "))
}

func Errorf(kind Kind, format string, args ...any) *Error {
	return &Error{Kind: kind, Message: text.ShortenMiddle(fmt.Sprintf(format, args...), maxErrorLength)}
}

const maxErrorLength = 8 << 10

// AsError gives any error a kind. It returns nil for nil.
func AsError(err error) *Error {
	if err == nil {
		return nil
	}
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	if problems, ok := errors.AsType[Problems](err); ok {
		return &Error{Kind: cmp.Or(problems[0].Kind, Invalid), Message: problems.Error()}
	}
	if _, ok := errors.AsType[*text.InputError](err); ok {
		return Errorf(Invalid, "%s", err)
	}
	return &Error{Kind: Other, Message: err.Error()}
}

func IsKind(err error, kind Kind) bool { return err != nil && AsError(err).Kind == kind }

// AsRefusal converts err like AsError, and reports whether it is meant for the person to
// read. If not, it is an unexpected fault in the server.
func AsRefusal(err error) (*Error, bool) {
	_, known := errors.AsType[*Error](err)
	_, invalid := errors.AsType[Problems](err)
	_, mistyped := errors.AsType[*text.InputError](err)
	return AsError(err), known || invalid || mistyped
}

// IsFault reports an unexpected error, such as a failed write, after which the work can be tried again.
func IsFault(err error) bool {
	_, refused := AsRefusal(err)
	return err != nil && !refused
}

// IsGone reports that Google itself says a resource does not exist. A wrong project or a proxy's 404 does not count.
func IsGone(err error) bool {
	return IsKind(err, NotFound) && AsError(err).Subkind == ""
}

// IsUnclear reports a failure after which the call may or may not have taken effect.
func IsUnclear(err error) bool {
	return IsKind(err, Unavailable) || IsKind(err, Other) && AsError(err).Subkind != Refused
}

// IsTransient reports a failure that may go away by itself, and so is worth a retry.
func IsTransient(err error) bool { return IsUnclear(err) || IsKind(err, RateLimit) }
