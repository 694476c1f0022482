package notify

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

const (
	// rejectionTries is low, as one body that a webhook will not take would hold up all behind it.
	rejectionTries = 3
	// longestHold keeps one wrong header from silencing a webhook.
	longestHold = time.Hour

	bodyRead, longestReason = 4096, 200
	// shortestSecret is the shortest part of an address that is hidden. Shorter parts are likely to be ordinary words.
	shortestSecret = 6
)

// refusal is a webhook's answer other than a success.
type refusal struct {
	text  string
	tries int           // how many attempts such a message gets; 0: as many as fit in a day
	hold  time.Duration // the pause that it asked for
}

func (r *refusal) Error() string { return r.text }

func readRefusal(hook fleet.Webhook, response *http.Response, now time.Time) *refusal {
	r := &refusal{
		text: strings.TrimSpace(fmt.Sprintf("it answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))),
		hold: retryAfter(response.Header, now),
	}
	if why := reason(hook, response.Body); why != "" {
		r.text += ": " + why
	}
	switch response.StatusCode {
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity:
		r.tries = rejectionTries
	case http.StatusForbidden, http.StatusNotFound, http.StatusGone:
		// From Slack these mean a revoked address or a closed channel. Another server may only be between two versions.
		if hook.Slack {
			r.tries = 1
		}
	}
	return r
}

// retryAfter reads seconds or a date. A date is measured against the webhook's own clock, where it gives that.
func retryAfter(header http.Header, now time.Time) time.Duration {
	text := strings.TrimSpace(header.Get("Retry-After"))
	if seconds, err := strconv.ParseUint(text, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		return min(time.Duration(seconds)*time.Second, longestHold)
	}
	until, err := http.ParseTime(text)
	if err != nil {
		return 0
	}
	if theirs, err := http.ParseTime(header.Get("Date")); err == nil {
		now = theirs
	}
	return min(max(until.Sub(now), 0), longestHold)
}

// reason is the start of a reply's body, as one line of plain text.
func reason(hook fleet.Webhook, body io.Reader) string {
	start, err := io.ReadAll(io.LimitReader(body, bodyRead))
	words := strings.FieldsFunc(strings.ToValidUTF8(string(start), " "), func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) })
	if cut := err != nil || len(start) == bodyRead; cut && len(words) > 0 {
		words = words[:len(words)-1] // half of a secret would not be recognised
	}
	return text.Shorten(withoutSecrets(hook, strings.Join(words, " ")), longestReason)
}

// withoutSecrets hides the webhook's address and secret in text, since many servers quote the path that they were asked for.
func withoutSecrets(hook fleet.Webhook, text string) string {
	address, err := url.Parse(hook.URL)
	if err != nil {
		return ""
	}
	whole := []string{hook.URL, address.RequestURI(), address.EscapedPath(), address.Path, address.RawQuery, address.User.String(), address.Host}
	for _, values := range address.Query() {
		whole = append(whole, values...)
	}
	pieces := strings.FieldsFunc(strings.Join(whole, "/"), func(r rune) bool { return strings.ContainsRune("/?&=:@", r) })
	secrets := slices.DeleteFunc(append(pieces, hook.Secret), func(piece string) bool { return len(piece) < shortestSecret })
	secrets = append(secrets, hook.URL)
	if len(address.Path) > 1 {
		secrets = append(secrets, address.Path)
	}
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for i, secret := range secrets {
		secrets[i] = regexp.QuoteMeta(secret)
	}
	pattern, err := regexp.Compile("(?i)" + strings.Join(secrets, "|"))
	if err != nil {
		return ""
	}
	return pattern.ReplaceAllLiteralString(text, "…")
}
