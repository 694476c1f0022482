package config

import (
	"net/url"
	"regexp"
	"strings"

	"github.com/alecthomas/kong"
)

// shown names the settings that are known to be safe. Any other is hidden, so a new one cannot leak by being forgotten.
func shown(flag *kong.Flag, value string) Value {
	if value == "" || value == flag.Default {
		return Value{Text: value}
	}
	switch flag.Name {
	case "config", "project", "zone", "source", "api", "no-credentials", "oidc-client-id", "iap-audience", "session-lifetime",
		"listen", "db", "poll", "keep-history", "idle-after", "log-format", "read-only":
		return Value{Text: value}
	case "endpoint", "public-url", "oidc-issuer", "iap-keys":
		return Value{Text: shownURL(value)}
	}
	return Value{Hidden: true}
}

// shownURL keeps the scheme and the host. A credential can be in any other part.
func shownURL(typed string) string {
	address, err := url.Parse(typed)
	if err == nil && address.Host != "" && strings.Count(typed, "@") == strings.Count(address.User.String(), "@")+min(len(address.User.String()), 1) {
		safe := address.Scheme + "://" + address.Host
		if address.User != nil {
			safe = address.Scheme + "://…@" + address.Host
		}
		if strings.Trim(address.Path, "/")+address.RawQuery+address.Fragment != "" {
			safe += "/…"
		}
		return safe
	}
	if bareHost.MatchString(typed) {
		return typed
	}
	return "…"
}

var (
	bareHost  = regexp.MustCompile(`^[\w.-]*(:\d+)?/?$`)
	urlInText = regexp.MustCompile(`(?i)https?://[^\s"']+`)
	// A missing space, as in {secret:abc}, makes a value part of its key.
	keyWithValue = regexp.MustCompile(`((?:field|key) "[\w-]*)[^\w"-](?:[^"\\]|\\.)*"`)
	// A comma, as in {secret: abc,def}, makes the rest of a value a key.
	keyOfWebhook = regexp.MustCompile(`(webhooks: unknown field ")[^"]*`)
	// A line that is indented too far becomes part of the value above it.
	secretInValue = regexp.MustCompile(`(?i)((?:token|secret)[:=])[^\s"]+`)
	// These are the ways in which the YAML parser quotes a value.
	quotedByYAML = regexp.MustCompile(`(unknown anchor |!!\w+ |map key: |key of type: ).*`)
)

// WithoutCredentials cuts every URL in a text down to its scheme and host.
func WithoutCredentials(text string) string { return urlInText.ReplaceAllStringFunc(text, shownURL) }

// faultText is an error without the parts of the file that it may quote and that may be secret.
func faultText(err error) string {
	fault := keyWithValue.ReplaceAllString(err.Error(), `$1…"`)
	fault = keyOfWebhook.ReplaceAllString(fault, "$1…")
	fault = secretInValue.ReplaceAllString(fault, "$1…")
	return WithoutCredentials(quotedByYAML.ReplaceAllString(fault, "$1…"))
}
