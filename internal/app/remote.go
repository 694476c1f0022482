package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"tpuboard/internal/remote"
	"tpuboard/internal/text"
)

// ServerFlags are those of every command that talks to a running server. None of these commands calls Google.
type ServerFlags struct {
	Server string `help:"The server's address, as you open it in a browser." placeholder:"URL"`
	Token  string `help:"A personal token, from the server's Account page. The variable keeps it out of the list of processes."`
}

type interrupted struct{ error }

func (interrupted) ExitCode() int { return 130 }

func (f ServerFlags) with(ctx context.Context, out io.Writer, run func(*remote.Client) error) error {
	client, err := remote.New(f.Server, f.Token, out, os.Stderr)
	if err != nil {
		return err
	}
	signal.Ignore(syscall.SIGPIPE) // or piping into head would fail a script that has pipefail set
	if err = run(client); err != nil && ctx.Err() != nil {
		return interrupted{errors.New("Interrupted. Nothing was cancelled.")}
	}
	return err
}

type List struct {
	Words []string `arg:"" optional:"" help:"Words to search for, as on the fleet page."`
	Mine  bool     `help:"Only what you own."`
	JSON  bool     `help:"Print the items as a JSON array."`
	ServerFlags
}

func (l *List) Run(ctx context.Context, out io.Writer) error {
	return l.with(ctx, out, func(c *remote.Client) error { return c.List(ctx, l.Words, l.Mine, l.JSON) })
}

type Wait struct {
	Name    string `arg:"" help:"A short id, a full name, or a race's name or id."`
	Timeout string `help:"Exit with 124 after this long, such as 90m or 2d. Without it, or with 0, there is no limit." placeholder:"DURATION"`
	ServerFlags
}

func (w *Wait) Run(ctx context.Context, out io.Writer) (err error) {
	var timeout time.Duration
	if typed := strings.TrimSpace(w.Timeout); typed != "" {
		if timeout, err = text.ParseTimeout(typed); err != nil {
			return fmt.Errorf("--timeout: %w", err)
		}
	}
	return w.with(ctx, out, func(c *remote.Client) error { return c.Wait(ctx, w.Name, timeout) })
}

type IPs struct {
	Name     string `arg:"" help:"A short id, a full name, or a race's name or id."`
	External bool   `help:"Print external addresses in place of internal ones."`
	ServerFlags
}

func (i *IPs) Run(ctx context.Context, out io.Writer) error {
	return i.with(ctx, out, func(c *remote.Client) error { return c.IPs(ctx, i.Name, i.External) })
}

type SSHConfig struct {
	// Name is a pointer so that an empty variable in a script is an error, and does not mean everything.
	Name *string `arg:"" optional:"" help:"A short id, a full name, or a race's name or id. Without it, everything that runs."`
	Mine bool    `help:"Only what you own."`
	ServerFlags
}

func (s *SSHConfig) Run(ctx context.Context, out io.Writer) error {
	return s.with(ctx, out, func(c *remote.Client) error { return c.SSHConfig(ctx, s.Name, s.Mine) })
}
