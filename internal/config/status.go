package config

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"tpuboard/internal/text"
)

// Status is the config in force, and how the file now differs from it. It holds no secret, and is never changed.
type Status struct {
	Path     string // empty without a file
	Settings []Setting
	// Fault is what would stop the next start. Unless Rejected is set, the rest of the file is in force.
	Fault    string
	Rejected bool
}

type Origin string

const (
	FromFlag        Origin = "flag"
	FromEnvironment Origin = "environment"
	FromFile        Origin = "file"
	FromDefault     Origin = "default"
)

type Setting struct {
	Key, Help string
	Value     Value
	Origin    Origin
	// Variable is the environment variable that sets it.
	Variable string
	// Reloads marks a setting that follows the file without a restart.
	Reloads bool
	// AfterRestart is the value that the next start would take, if that is another.
	AfterRestart *Value
	// Ignored is the file's value, if a flag or a variable overrides it with another.
	Ignored *Value
}

// Value is safe to show. Its Text is empty if it is not set, or is Hidden.
type Value struct {
	Text   string
	Hidden bool
}

func (v Value) String() string {
	switch {
	case v.Hidden:
		return "(hidden)"
	case v.Text == "":
		return "(not set)"
	}
	return v.Text
}

// Within is what an admin of some projects may know: how those are read, and that the file has a fault.
func (s Status) Within(projects []string) Status {
	part := Status{Rejected: s.Rejected}
	if s.Fault != "" {
		part.Fault = "The server's log has the reason."
	}
	for _, setting := range s.Settings {
		switch setting.Key {
		case "project":
			setting.Value, setting.Ignored = Value{Text: strings.Join(projects, ", ")}, nil
		case "zone", "source", "api", "poll", "idle-after", "keep-history", "read-only":
		default:
			continue
		}
		part.Settings = append(part.Settings, setting)
	}
	return part
}

func reloads(key string) bool { return key == "project" || key == "zone" }

// flagsOf lists the settings in order. Each flag's Target is the field of s.
func flagsOf(s *Serve) []*kong.Flag {
	return slices.DeleteFunc(kong.Must(s, Environment()).Model.Flags, func(flag *kong.Flag) bool { return flag.Name == "help" })
}

// valueText may be a secret.
func valueText(flag *kong.Flag) string {
	switch value := flag.Target.Interface().(type) {
	case []string:
		return strings.Join(value, ", ")
	case Duration:
		return text.ExactDuration(time.Duration(value))
	default:
		return fmt.Sprint(value)
	}
}
