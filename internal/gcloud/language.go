package gcloud

import (
	"regexp"
	"slices"

	"tpuboard/internal/fleet"
)

var (
	python     = regexp.MustCompile(`(?m)\b(?:subprocess\.\w+|os\.system|tpu_v2\w*\.\w+)\(|^\s*(?:import [\w.]+|from [\w.]+ import .*|def \w+\(.*:)\s*$|"gcloud",\s*"|'gcloud',\s*'|\bf["']+gcloud `)
	powerShell = regexp.MustCompile(`(?mi)\$env:\w|^\s*(?:\$\w+ *= *["'@\d]|foreach *\(|param *\(|Write-(?:Host|Output) )`)
	makefile   = regexp.MustCompile(`(?m)^\.PHONY *:|^\w+ *[:?]= |^[\w.%-]+:[\w .-]*\r?\n(?:\t.*\n)*\t.*\$\([A-Z_]+\)`)
)

// otherLanguage names the language of text that is not a shell script. It is empty if none shows.
// A language shows early, and these patterns are slow, so only the start is searched.
func otherLanguage(paste string) string {
	paste = paste[:min(len(paste), 64<<10)]
	switch {
	case python.MatchString(paste):
		return "Python"
	case powerShell.MatchString(paste):
		return "PowerShell"
	case makefile.MatchString(paste):
		return "a Makefile"
	}
	return ""
}

// reportLanguage explains a paste that was not read well. One that was may well be a shell script with some Python in it.
func (r *reader) reportLanguage(paste string) {
	hasProblems := func(request Request) bool { return len(request.Problems) > 0 }
	if len(r.Problems) == 0 && !slices.ContainsFunc(r.Requests, hasProblems) {
		return
	}
	language := otherLanguage(paste)
	if language == "" || language == "Python" && len(r.Problems) == 0 {
		return
	}
	if len(r.Requests) == 0 {
		r.Problems = nil // they are the shell's complaints about another language
	}
	message := "This looks like " + language + ", which is not read. Paste the gcloud command that it runs, as you would type it in Bash, with its values written out."
	r.Problems = slices.Insert(r.Problems, 0, fleet.Problem{Message: message})
}
