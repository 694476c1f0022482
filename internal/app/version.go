package app

import (
	"fmt"
	"io"
	"runtime/debug"
	"strings"
)

type Version struct{}

// Run prints the version that Go stamped from git, which a build outside a clone lacks.
func (Version) Run(out io.Writer) error {
	version := "devel"
	if info, ok := debug.ReadBuildInfo(); ok {
		version = strings.Trim(info.Main.Version, "()") + " " + info.GoVersion
	}
	_, err := fmt.Fprintln(out, "tpuboard", version)
	return err
}
