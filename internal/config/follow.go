package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/alecthomas/kong"

	"tpuboard/internal/access"
)

// Follower compares the config file, as it is edited, with what a server runs with. Only Status may be called beside Apply.
type Follower struct {
	running Serve
	origins map[string]Origin
	status  atomic.Pointer[Status]
}

// Reloaded is what the file can change without a restart.
type Reloaded struct {
	Projects, Zones []string
	Policy          *access.Policy
}

// Follow takes clean settings, and the command line that they were parsed from.
func Follow(s Serve, parsed *kong.Context) *Follower {
	f := &Follower{running: s, origins: map[string]Origin{}}
	for _, flag := range parsed.Flags() {
		f.origins[flag.Name] = FromDefault
		if inEnvironment(flag) {
			f.origins[flag.Name] = FromEnvironment
		}
	}
	for _, step := range parsed.Path {
		if step.Flag != nil && step.Resolved {
			f.origins[step.Flag.Name] = FromFile
		} else if step.Flag != nil {
			f.origins[step.Flag.Name] = FromFlag
		}
	}
	f.status.Store(f.describe(nil, nil))
	return f
}

// FromFlags describes a server that has nothing but these flags.
func FromFlags(args ...string) (*Follower, error) {
	var s Serve
	parsed, err := kong.Must(&s).Parse(args)
	if err != nil {
		return nil, err
	}
	return Follow(s, parsed), nil
}

func (f *Follower) Status() Status { return *f.status.Load() }

func (f *Follower) overridden(key string) bool {
	return f.origins[key] == FromFlag || f.origins[key] == FromEnvironment
}

// Reject records that the file cannot be used, and that all stays as it was.
func (f *Follower) Reject(err error) {
	status := f.Status()
	status.Fault, status.Rejected = faultText(err), true
	f.status.Store(&status)
}

// Apply takes the file's content, and calls adopt with the part that reloads, unless that has a fault.
// A fault in any other setting holds nothing back: a role that is taken away must still end.
func (f *Follower) Apply(content []byte, adopt func(Reloaded) error) {
	if err := f.apply(content, adopt); err != nil {
		f.Reject(err)
	}
}

func (f *Follower) apply(content []byte, adopt func(Reloaded) error) error {
	written, err := parseSettings(content)
	if err != nil {
		return err
	}
	next, errReloading, errOther := f.nextStart(written)
	if errReloading != nil {
		return errReloading
	}
	if err := next.cleanScope(); err != nil {
		return err
	}
	running := f.running
	running.Project, running.Zone = next.Project, next.Zone
	policy, err := running.policyFrom(written)
	if err != nil {
		return errors.Join(err, errOther)
	}
	if err := adopt(Reloaded{running.Project, running.Zone, policy}); err != nil {
		return err
	}
	f.running = running
	for key := range f.origins {
		if reloads(key) && !f.overridden(key) {
			f.origins[key] = map[bool]Origin{true: FromFile, false: FromDefault}[written[key] != nil]
		}
	}
	fault := errors.Join(errOther, f.checkStart(next, written))
	if fault != nil {
		next = nil // it would not start, so it has no values
	}
	status := f.describe(written, next)
	if fault != nil {
		status.Fault = faultText(fault)
	}
	f.status.Store(status)
	return nil
}

// nextStart is what the same command would now start with, before it is cleaned. A value that cannot be read stays as it is.
func (f *Follower) nextStart(written map[string]json.RawMessage) (next *Serve, errReloading, errOther error) {
	next = new(f.running)
	current := flagsOf(&f.running)
	for i, flag := range flagsOf(next) {
		if f.overridden(flag.Name) {
			continue
		}
		err := setFromFile(flag, written[normalKey(flag.Name)])
		if err == nil {
			continue
		}
		flag.Target.Set(current[i].Target)
		if reloads(flag.Name) {
			errReloading = errors.Join(errReloading, err)
		} else {
			errOther = errors.Join(errOther, err)
		}
	}
	return next, errReloading, errOther
}

// checkStart cleans next, and finds what a start would stop at before it opens anything.
func (f *Follower) checkStart(next *Serve, written map[string]json.RawMessage) error {
	if err := next.Clean(); err != nil {
		return err
	}
	if _, err := os.Stat(filepath.Dir(next.DB)); err != nil && next.DB != f.running.DB {
		return fmt.Errorf("db names a folder that cannot be used: %w", err)
	}
	_, err := next.policyFrom(written)
	return err
}

// describe takes nil for a file or a next start that is not known.
func (f *Follower) describe(written map[string]json.RawMessage, next *Serve) *Status {
	status := &Status{Path: string(f.running.Config)}
	var later []*kong.Flag
	if next != nil {
		later = flagsOf(next)
	}
	for i, flag := range flagsOf(&f.running) {
		value := valueText(flag)
		setting := Setting{Key: flag.Name, Help: flag.Help, Value: shown(flag, value), Origin: f.origins[flag.Name], Variable: flag.Envs[0], Reloads: reloads(flag.Name)}
		if later != nil && valueText(later[i]) != value {
			setting.AfterRestart = new(shown(flag, valueText(later[i])))
		}
		if inFile := written[normalKey(flag.Name)]; inFile != nil && f.overridden(flag.Name) {
			if ignored := fileText(flag.Name, inFile); ignored != value {
				setting.Ignored = new(shown(flag, ignored))
			}
		}
		status.Settings = append(status.Settings, setting)
	}
	return status
}

// fileText spells the file's value as valueText would, or as it is written if it cannot be read.
func fileText(key string, written json.RawMessage) string {
	flags := flagsOf(&Serve{})
	flag := flags[slices.IndexFunc(flags, func(flag *kong.Flag) bool { return flag.Name == key })]
	if setFromFile(flag, written) != nil {
		return string(written)
	}
	return valueText(flag)
}
