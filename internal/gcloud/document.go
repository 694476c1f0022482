package gcloud

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"sigs.k8s.io/yaml"

	"tpuboard/internal/shell"
)

const maxAliases = 4

var (
	separator = regexp.MustCompile(`(?m)^(?:---|\.\.\.)[ \t]*(?:#.*)?$`)
	anchor    = regexp.MustCompile(`[&*][\w-]+`)
	errorLine = regexp.MustCompile(`line (\d+):`)
)

// parseDocument returns each value in a document as JSON. A failure is described in our own words,
// because the libraries' errors quote the text, which may be a secret.
func parseDocument(doc shell.Document) (values []json.RawMessage, failure string) {
	if !strings.Contains(doc.Text, `"`) && strings.Contains(doc.Text, "”:") {
		doc.Text = strings.Map(straightQuote, doc.Text)
	}
	if values, ok := parseJSON(doc.Text); ok {
		return values, ""
	}
	for i, text := range separator.Split(doc.Text, -1) {
		if i > maxRequests {
			return values, fmt.Sprintf("it holds more than %d documents", maxRequests)
		}
		value, failure := parseYAML(shell.Document{Text: text, Line: doc.Line})
		if failure != "" {
			return values, failure
		}
		if string(value) != "null" {
			values = append(values, value)
		}
		doc.Line += strings.Count(text, "\n")
	}
	return values, ""
}

func straightQuote(r rune) rune {
	switch r {
	case '“', '”', '„':
		return '"'
	case '‘', '’', '‚':
		return '\''
	}
	return r
}

func parseJSON(text string) (values []json.RawMessage, ok bool) {
	for decoder := json.NewDecoder(strings.NewReader(text)); ; {
		var value json.RawMessage
		if err := decoder.Decode(&value); err != nil {
			return values, errors.Is(err, io.EOF)
		}
		values = append(values, value)
	}
}

// parseYAML also reads the loose JSON of Google's samples, with single quotes and trailing commas.
func parseYAML(doc shell.Document) (json.RawMessage, string) {
	if countAliases(doc.Text) > maxAliases {
		return nil, "it has too many YAML aliases, which must be written out"
	}
	// The library silently ignores whatever follows the first value, as after an extra closing brace.
	// Nesting the document under a key makes that an error.
	wrapped, err := yaml.YAMLToJSONStrict([]byte("value:\n " + strings.ReplaceAll(doc.Text, "\n", "\n ")))
	if err == nil {
		if list := members(wrapped); len(list) == 1 {
			return list[0].value, ""
		}
		return nil, "it holds a character that YAML takes for a line end"
	}
	cause := "check the indentation, quotes and commas"
	switch opened, closed := strings.Count(doc.Text, "{"), strings.Count(doc.Text, "}"); {
	case strings.Contains(err.Error(), "already set"):
		cause = "a key is repeated"
	case strings.Contains(err.Error(), "max depth"):
		cause = "it is nested too deeply"
	case opened != closed:
		return nil, fmt.Sprintf("it opens %d braces and closes %d", opened, closed)
	}
	if match := errorLine.FindStringSubmatch(err.Error()); match != nil {
		line, _ := strconv.Atoi(match[1]) // the pattern admits only digits
		cause += fmt.Sprintf(" near line %d", doc.Line+max(line-2, 0))
	}
	return nil, cause
}

// countAliases may count too many, but never too few. Each alias can double a document, and the library bounds only their nodes, not their bytes.
func countAliases(text string) (count int) {
	anchors := map[string]bool{}
	for _, name := range anchor.FindAllString(text, -1) {
		if name[0] == '&' {
			anchors[name[1:]] = true
		} else if anchors[name[1:]] {
			count++
		}
	}
	return count
}

type member struct {
	key   string
	value json.RawMessage
}

func isObject(value json.RawMessage) bool { return bytes.HasPrefix(value, []byte("{")) }

// members lists an object in order and with any repeated keys, which a map would hide.
func members(object json.RawMessage) []member {
	var list []member
	decoder := json.NewDecoder(bytes.NewReader(object))
	if _, err := decoder.Token(); err != nil || !isObject(object) {
		return nil
	}
	for decoder.More() {
		var value json.RawMessage
		token, err := decoder.Token()
		key, ok := token.(string)
		if err != nil || !ok || decoder.Decode(&value) != nil {
			break
		}
		list = append(list, member{key, value})
	}
	return list
}

// elements treats a single value as a list of one, as Google does.
func elements(value json.RawMessage) []json.RawMessage {
	var list []json.RawMessage
	if json.Unmarshal(value, &list) != nil {
		return []json.RawMessage{value}
	}
	return list
}

// normalizeKey gives the same result for nodeId, node_id and NodeID.
func normalizeKey(key string) string {
	return strings.ReplaceAll(strings.ReplaceAll(strings.ToLower(strings.TrimSpace(key)), "_", ""), "-", "")
}
