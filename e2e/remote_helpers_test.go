package e2e

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"

	"tpuboard/internal/remote"
)

// outcome is what a command that talks to the server has printed, with its exit code.
type outcome struct {
	out, errs string
	code      int
}

func (s site) environment() []string {
	return []string{"TPUBOARD_SERVER=" + s.url, "TPUBOARD_TOKEN=" + s.token}
}

// command runs the real binary against the site.
func (s site) command(args ...string) outcome {
	s.t.Helper()
	var out, errs strings.Builder
	command := binary(s.t, s.environment(), args...)
	command.Stdout, command.Stderr = &out, &errs
	if err := command.Run(); command.ProcessState == nil {
		s.t.Fatal(err)
	}
	return outcome{out.String(), errs.String(), command.ProcessState.ExitCode()}
}

// remoteCall is a command run in this process, which costs far less than the binary.
type remoteCall struct {
	out, errs syncBuffer
	done      chan struct{}
	code      int
}

func (s site) startRemote(run func(context.Context, *remote.Client) error) *remoteCall {
	s.t.Helper()
	call := &remoteCall{done: make(chan struct{})}
	client, err := remote.New(s.url, s.token, &call.out, &call.errs)
	must(s.t, err)
	go func() {
		defer close(call.done)
		if err := run(s.t.Context(), client); err != nil {
			fmt.Fprintln(&call.errs, err)
			call.code = 1
			if _, late := errors.AsType[remote.TimedOut](err); late {
				call.code = 124
			}
		}
	}()
	return call
}

func (call *remoteCall) ended() bool {
	select {
	case <-call.done:
		return true
	default:
		return false
	}
}

func (call *remoteCall) says(text string) func() bool {
	return func() bool { return strings.Contains(call.errs.String(), text) }
}

func (call *remoteCall) outcome() outcome {
	<-call.done
	return outcome{call.out.String(), call.errs.String(), call.code}
}

func (s site) startWait(name string) *remoteCall {
	return s.startRemote(func(ctx context.Context, c *remote.Client) error { return c.Wait(ctx, name, patience) })
}

func (s site) ips(name string) outcome {
	return s.startRemote(func(ctx context.Context, c *remote.Client) error { return c.IPs(ctx, name, false) }).outcome()
}

func (s site) sshConfig(name *string) outcome {
	return s.startRemote(func(ctx context.Context, c *remote.Client) error { return c.SSHConfig(ctx, name, false) }).outcome()
}

type workerAddress struct {
	Node, Internal, External string
	Worker                   int
}

func (s site) workersOf(name string) []workerAddress {
	return get[struct{ Addresses []workerAddress }](s, "/fleet/"+name).Addresses
}

func internalLines(workers []workerAddress) (lines string) {
	for _, worker := range workers {
		lines += worker.Internal + "\n"
	}
	return lines
}

// wantWorkers wants ips to print the workers of a full name, and that many.
func (s site) wantWorkers(typed, name string, count int) {
	s.t.Helper()
	got, workers := s.ips(typed), s.workersOf(name)
	if got.code != 0 || len(workers) != count || got.out != internalLines(workers) {
		s.t.Fatalf("ips %s gave %+v, want %d workers: %v", typed, got, count, workers)
	}
}

func (s site) wantExit(got outcome, code int, out string, said ...string) {
	s.t.Helper()
	if got.code != code || got.out != out {
		s.t.Fatalf("got %+v, want exit code %d and %q", got, code, out)
	}
	contains(s.t, got.errs, said...)
}

func (s site) needs(programs ...string) {
	s.t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			skipOutsideCI(s.t, program+" is not installed")
		}
	}
}
