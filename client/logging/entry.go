package logging

import (
	"cmp"
	"time"

	"google.golang.org/api/googleapi"
)

// Entry is what tpuboard reads of a log entry. It has no place for an audited call's request or response, which can hold secrets.
type Entry struct {
	LogName   string    `json:"logName"`
	Timestamp time.Time `json:"timestamp"`
	InsertID  string    `json:"insertId"`
	Severity  string    `json:"severity"`
	Resource  struct {
		Type   string            `json:"type"`
		Labels map[string]string `json:"labels"`
	} `json:"resource"`
	Labels    map[string]string `json:"labels"`
	Operation struct {
		ID    string `json:"id"`
		First bool   `json:"first"`
		Last  bool   `json:"last"`
	} `json:"operation"`
	TextPayload string `json:"textPayload"`
	JSONPayload struct {
		Message string `json:"message"`
	} `json:"jsonPayload"`
	Audit Audit `json:"protoPayload"`
}

// Text is the line that a program logged.
func (e Entry) Text() string { return cmp.Or(e.JSONPayload.Message, e.TextPayload) }

// Audit is the payload of an entry in Cloud Audit Logs.
type Audit struct {
	MethodName   string `json:"methodName"`
	ResourceName string `json:"resourceName"`
	Status       struct {
		Code int `json:"code"`
	} `json:"status"`
	Authentication struct {
		Email      string `json:"principalEmail"`
		Subject    string `json:"principalSubject"`
		Delegation []struct {
			Subject    string `json:"principalSubject"`
			FirstParty struct {
				Email string `json:"principalEmail"`
			} `json:"firstPartyPrincipal"`
		} `json:"serviceAccountDelegationInfo"`
	} `json:"authenticationInfo"`
	RequestMetadata struct {
		UserAgent string `json:"callerSuppliedUserAgent"`
	} `json:"requestMetadata"`
	Metadata struct {
		TerminateReason string `json:"terminateReason"`
	} `json:"metadata"`
}

type mask = googleapi.Field

const (
	plainFields = "nextPageToken,entries(logName,timestamp,insertId,severity,resource,labels,operation,textPayload,jsonPayload,"

	narrowMask mask = plainFields + "protoPayload(methodName,resourceName,status/code,authenticationInfo,requestMetadata/callerSuppliedUserAgent,metadata/terminateReason))"
	wideMask   mask = plainFields + "protoPayload)"
)
