package logging

import (
	"net/url"
	"strings"
	"time"
)

// MaxFilter is the longest filter that Google accepts, in characters.
const MaxFilter = 20_000

var escapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`)

// Quote makes any text one value of a filter.
func Quote(value string) string { return `"` + escapes.Replace(value) + `"` }

// Is matches a field that equals any of the values, of which there must be at least one.
func Is(field string, values ...string) string { return compare(field, "=", values) }

// Has matches a field that contains any of the values, in any case.
func Has(field string, values ...string) string { return compare(field, ":", values) }

func compare(field, operator string, values []string) string {
	quoted := make([]string, len(values))
	for i, value := range values {
		quoted[i] = Quote(value)
	}
	if len(quoted) == 1 {
		return field + operator + quoted[0]
	}
	return field + operator + Or(quoted...)
}

func And(terms ...string) string { return "(" + strings.Join(terms, " AND ") + ")" }

func Or(terms ...string) string { return "(" + strings.Join(terms, " OR ") + ")" }

// InLogs matches entries of any of a project's logs. An id is not yet escaped: cloudaudit.googleapis.com/activity.
func InLogs(project string, ids ...string) string {
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = "projects/" + project + "/logs/" + url.PathEscape(id)
	}
	return Is("logName", names...)
}

// Since matches entries written at that time or later.
func Since(from time.Time) string { return "timestamp>=" + Quote(from.UTC().Format(time.RFC3339Nano)) }

// Until matches entries written at that time or earlier.
func Until(to time.Time) string { return "timestamp<=" + Quote(to.UTC().Format(time.RFC3339Nano)) }
