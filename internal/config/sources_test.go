package config

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestSourcesAreReadInAnyCaseAndSpacing(t *testing.T) {
	for _, c := range []struct{ file, variable, flag, want string }{
		{want: "[tpu compute] [logs]"},
		{file: "source: [' Compute ', TPU, tpu]", want: "[tpu compute] []"},
		{file: "source: compute", want: "[compute] []"},
		{file: "source: compute", variable: " TPU\r\n", want: "[tpu] []"},
		{variable: "tpu", flag: "COMPUTE,", want: "[compute] []"},
		{flag: "compute tpu", want: "[tpu compute] []"},
		{flag: "Metrics, tpu, Logs", want: "[tpu] [logs metrics]"},
		{flag: "tpu, log", want: `not "log"`},
		{file: "source: metrics", want: "must name tpu, compute or both"},
		{flag: " , ", want: "must name tpu, compute or both"},
	} {
		t.Setenv("TPUBOARD_SOURCE", c.variable)
		if c.variable == "" {
			must(t, os.Unsetenv("TPUBOARD_SOURCE"))
		}
		flags := []string{"--project=lab"}
		if c.flag != "" {
			flags = append(flags, "--source", c.flag)
		}
		s, err := load(t, c.file, flags...)
		got := fmt.Sprint(s.Scope().Sources, s.Scope().Telemetry)
		if err != nil {
			got = err.Error()
		}
		if !strings.HasSuffix(got, c.want) {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
