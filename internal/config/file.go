package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
	"sigs.k8s.io/yaml"

	"tpuboard/internal/text"
)

// File is the --config flag. It supplies the settings that no flag and no variable has.
type File string

// Environment gives every flag its TPUBOARD_ variable.
func Environment() kong.Option { return kong.DefaultEnvars("TPUBOARD") }

// BeforeResolve is kong's hook. kong runs it for a flag that was given, and for one that has a default or a variable.
func (File) BeforeResolve(ctx *kong.Context, trace *kong.Path) error {
	path, _ := ctx.FlagValue(trace.Flag).(File)
	if path == "" {
		return nil
	}
	settings, err := readSettings(string(path))
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	ctx.AddResolver(kong.ResolverFunc(func(_ *kong.Context, _ *kong.Path, flag *kong.Flag) (any, error) {
		value, set := settings[normalKey(flag.Name)]
		if !set || inEnvironment(flag) {
			return nil, nil
		}
		return flagText(flag, value)
	}))
	return nil
}

func inEnvironment(flag *kong.Flag) bool {
	return slices.ContainsFunc(flag.Envs, func(name string) bool { return os.Getenv(name) != "" })
}

// setFromFile gives a flag the file's value, or its default if that is nil.
func setFromFile(flag *kong.Flag, value json.RawMessage) (err error) {
	flag.Target.SetZero()
	typed := flag.Default
	if value == nil && typed == "" {
		return nil
	}
	if value != nil {
		if typed, err = flagText(flag, value); err != nil {
			return err
		}
	}
	if err := flag.Parse(kong.Scan().PushTyped(typed, kong.FlagValueToken), flag.Target); err != nil {
		return errors.New(strings.TrimPrefix(err.Error(), "--"))
	}
	return nil
}

// knownKeys are the serve command's flags and the sections. The check command accepts them all, so that one file works for both.
func knownKeys() []string {
	var keys []string
	for _, flag := range kong.Must(&Serve{}).Model.Flags {
		if flag.Name != "config" && flag.Name != "help" {
			keys = append(keys, flag.Name)
		}
	}
	return append(keys, sections...)
}

// normalKey makes admin-token, admin_token and adminToken one key.
func normalKey(key string) string { return strings.ReplaceAll(text.Keyword(key), "-", "") }

func readSettings(path string) (map[string]json.RawMessage, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return parseSettings(text)
}

func parseSettings(text []byte) (map[string]json.RawMessage, error) {
	var written map[string]json.RawMessage
	if err := yaml.UnmarshalStrict(text, &written); err != nil {
		return nil, errors.New(yamlFault(err) + "; expected lines such as `project: my-lab`")
	}
	settings, known := map[string]json.RawMessage{}, knownKeys()
	for _, key := range slices.Sorted(maps.Keys(written)) {
		if !slices.ContainsFunc(known, func(name string) bool { return normalKey(name) == normalKey(key) }) {
			return nil, fmt.Errorf("unknown key %q; the keys are %s", key, strings.Join(known, ", "))
		}
		if _, twice := settings[normalKey(key)]; twice {
			return nil, fmt.Errorf("the key %q is given twice", key)
		}
		switch {
		case string(written[key]) != "null":
			settings[normalKey(key)] = written[key]
		case normalKey(key) == "roles": // its only entry was commented out, which must end that access
			settings["roles"] = json.RawMessage("[]")
		}
	}
	return settings, nil
}

// yamlFault keeps the line and the reason, without the steps by which the parser got there.
func yamlFault(err error) string {
	if _, mismatch := errors.AsType[*json.UnmarshalTypeError](err); mismatch {
		return "the file has no keys"
	}
	return strings.NewReplacer("error converting YAML to JSON: ", "", "yaml: ", "", "unmarshal errors:\n  ", "").Replace(err.Error())
}

// flagText spells a value from the file as it would be typed after its flag.
func flagText(flag *kong.Flag, value json.RawMessage) (string, error) {
	items := []json.RawMessage{value}
	if value[0] == '[' && flag.IsSlice() {
		if err := json.Unmarshal(value, &items); err != nil {
			return "", err
		}
	}
	texts := make([]string, len(items))
	for i, item := range items {
		if item[0] == '[' || item[0] == '{' {
			return "", fmt.Errorf("the config file's %s must be a plain value", flag.Name)
		}
		if json.Unmarshal(item, &texts[i]) != nil {
			texts[i] = string(item)
		}
	}
	return strings.TrimSpace(strings.Join(texts, ",")), nil
}
