package shell

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// call follows one simple command.
func (s *interpreter) call(stmt *syntax.Stmt, call *syntax.CallExpr) verdict {
	input := s.input(stmt)
	args := s.fields(call.Args...)
	shadowed := scope{}
	for _, assign := range call.Assigns {
		if _, seen := shadowed[assign.Name.Value]; !seen && len(args) > 0 {
			shadowed[assign.Name.Value] = s.vars[assign.Name.Value]
		}
		s.assign(assign)
	}
	if !s.running() {
		return maybe
	}
	if len(args) == 0 {
		if slices.ContainsFunc(call.Assigns, func(assign *syntax.Assign) bool { return s.gaps.In(s.vars[assign.Name.Value].items...) }) {
			return maybe // OUT=$(command) succeeds as the command does
		}
		return yes
	}
	result := s.run(args, input)
	maps.Copy(s.vars, shadowed)
	return result
}

func (s *interpreter) run(args []string, input *string) verdict {
	if alias := s.vars[aliasPrefix+args[0]].text(); alias != "" && s.spend(costOfWord*len(alias)) {
		args = append(strings.Fields(alias), args[1:]...)
	}
	if len(args) == 0 || s.joinStrayLine(args) {
		return maybe
	}
	s.flushPending()
	if s.functions[args[0]] != nil {
		s.callFunction(args[0], list(args[1:]))
		return maybe
	}
	if result, ok := s.builtin(args[0], args[1:]); ok {
		return result
	}
	if slices.Contains([]string{"echo", "printf", "cat", "chmod"}, args[0]) && !s.tryAllPaths {
		return yes
	}
	return s.program(args, input)
}

func (s *interpreter) callFunction(name string, args variable) {
	outer, line := s.locals, s.line
	s.locals, s.called[name] = scope{arguments: s.vars[arguments]}, true
	s.vars[arguments] = args
	s.joinEarlyExits(returns, func() { s.statement(s.functions[name]) })
	maps.Copy(s.vars, s.locals)
	s.locals, s.line = outer, line
}

func (s *interpreter) builtin(name string, args []string) (result verdict, ok bool) {
	switch name {
	case "true", ":", "cd", "mkdir", "sleep":
	case "false":
		return no, true
	case "test":
		return s.testWords(args...), true
	case "[":
		return s.testWords(args[:max(len(args)-1, 0)]...), true
	case "exit":
		s.exited = true
	case string(breaks), string(continues), string(returns):
		s.exitEarly(jump(name))
	case "eval":
		s.evaluate(strings.Join(args, " "))
		return maybe, true
	case "source", ".":
		s.source(strings.Join(args[:min(1, len(args))], ""))
	case "read", "mapfile", "readarray", "getopts":
		s.setEach(args, func(name string) variable { return scalar(s.runtimeInput(name)) })
		return maybe, true
	case "unset":
		s.setEach(args, func(string) variable { return list(nil) })
	case "printf":
		if len(args) < 2 || args[0] != "-v" {
			return maybe, false
		}
		s.vars[args[1]] = scalar(s.unsupported(args[1]))
	case "alias":
		for _, arg := range args {
			alias, value, _ := strings.Cut(arg, "=")
			s.vars[aliasPrefix+alias] = scalar(value)
		}
	case "set":
		if at := slices.Index(args, "--"); at >= 0 {
			s.vars[arguments] = list(args[at+1:])
		}
	case "shift":
		s.shift(cmp.Or(strings.Join(args, ""), "1"))
	default:
		return maybe, false
	}
	return yes, true
}

func (s *interpreter) setEach(args []string, value func(name string) variable) {
	for _, arg := range args {
		if name, _, isItem := strings.Cut(arg, "["); isItem && syntax.ValidName(name) {
			s.vars[name] = scalar(s.unsupported(name))
		} else if syntax.ValidName(name) {
			s.vars[name] = value(name)
		}
	}
}

func (s *interpreter) shift(count string) {
	items := s.vars[arguments].items
	if n, err := strconv.Atoi(count); err != nil {
		s.vars[arguments] = scalar(s.unsupported(arguments))
	} else if items != nil && n >= 0 && n <= len(items) {
		s.vars[arguments] = variable{items: items[n:]}
	}
}

func (s *interpreter) source(name string) {
	if written := s.vars[fileKey(name)]; written.items != nil && !s.gaps.In(written.items...) {
		s.evaluate(written.text())
	} else if !s.onlySetsPath(name) {
		s.sourced = append(s.sourced, "the file "+excerpt(name))
	}
}

func (s *interpreter) onlySetsPath(file string) bool {
	return strings.HasSuffix(file, "/activate") || // a Python virtual environment
		slices.ContainsFunc(s.opts.PathScripts, func(name string) bool { return strings.HasSuffix(file, "/"+name) })
}

// program looks for one of the caller's programs anywhere in a command, so that it is found after sudo, env or timeout.
func (s *interpreter) program(args []string, input *string) verdict {
	for i, arg := range args {
		if program, rest, ok := s.findProgram(args[i:]); ok {
			return s.callProgram(program, args[:i], rest, input)
		}
		if i > 0 && s.functions[arg] != nil && slices.Contains([]string{"retry", "timeout", "nohup", "xargs", "parallel"}, args[0]) {
			s.callFunction(arg, list(args[i+1:]))
			return maybe
		}
	}
	for i, arg := range args {
		if _, written := s.vars[fileKey(arg)]; written && i > 0 && args[0] != "cat" { // the command may edit the file, as sed -i does
			s.vars[fileKey(arg)] = scalar(s.unsupported(fileKey(arg)))
		}
	}
	if input != nil {
		args = append(slices.Clip(args), *input)
	}
	for _, arg := range args[1:] {
		if s.spend(costOfParsing*len(arg)) && s.programName.MatchString(arg) && s.opts.Mention.MatchString(arg) { // a script passed to bash -c, ssh or tmux
			s.subshell(func() { s.evaluate(arg) })
		}
	}
	return maybe
}
