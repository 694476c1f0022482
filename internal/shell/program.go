package shell

import (
	"cmp"
	"slices"
	"strings"
)

// Program is a program whose calls matter to the caller.
type Program struct {
	Name string // in lower case, without a directory or .exe
	// Subcommand, if set, is the words that identify a call under another name, such as an unset $TOOL.
	Subcommand []string
	// Settings maps each setting that the program stores to the environment variable that overrides it.
	Settings map[string]string
	// Configure, if set, returns the changes that a call makes to the stored settings. Such a call is not inspected.
	Configure func(*Command) []Change
	// Inspect reports whether a call is wanted, and any problem to report about it.
	// It is asked again, with the same Command, each time that a later line adds arguments.
	Inspect func(*Command) (wanted bool, problem string)
}

// Change sets or unsets one of a program's stored settings.
type Change struct {
	Setting, Value string
	Unset          bool
}

// findProgram returns the program that the words start with, and its arguments.
func (r *reader) findProgram(words []string) (program Program, args []string, ok bool) {
	name := strings.ToLower(words[0][strings.LastIndexByte(words[0], '/')+1:])
	name = strings.TrimSuffix(strings.TrimSuffix(name, ".cmd"), ".exe")
	for _, program := range r.opts.Programs {
		if name == program.Name {
			return program, words[1:], true
		}
		sub := program.Subcommand
		if len(sub) > 0 && len(words) >= len(sub) && name == sub[0] && slices.Equal(words[1:len(sub)], sub[1:]) {
			return program, words, true
		}
	}
	return Program{}, nil, false
}

func (p Program) settingKey(name string) string { return p.Name + "'s " + name }

func (r *reader) isSetting(key string) bool {
	return slices.ContainsFunc(r.opts.Programs, func(program Program) bool { return strings.HasPrefix(key, program.settingKey("")) })
}

// callProgram follows one call. The words before the program's name may set its environment, as those of env and sudo do.
func (s *interpreter) callProgram(program Program, before, args []string, input *string) verdict {
	command := &Command{
		Args: args, Line: s.line, Settings: s.settings(program, before), Gaps: s.gaps,
		program: program, input: input, script: s,
	}
	if s.configure(command) {
		return yes
	}
	s.inspect(command)
	return maybe
}

func (s *interpreter) settings(program Program, before []string) map[string]string {
	settings := map[string]string{}
	for name, variable := range program.Settings {
		value := s.vars[variable].text()
		for _, word := range before {
			if given, ok := strings.CutPrefix(word, variable+"="); ok {
				value = given
			}
		}
		settings[name] = cmp.Or(value, s.vars[program.settingKey(name)].text())
	}
	return settings
}

// configure applies the changes that a command makes to its program's settings, and reports whether there were any.
func (s *interpreter) configure(command *Command) bool {
	if command.program.Configure == nil {
		return false
	}
	changes := command.program.Configure(command)
	for _, change := range changes {
		value := scalar(change.Value)
		if change.Unset {
			value = list(nil)
		}
		s.vars[command.program.settingKey(change.Setting)] = value
	}
	return len(changes) > 0
}
