// Command tpuboard is a dashboard for fleets of Google Cloud TPU queued resources and nodes.
package main

import (
	"context"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"syscall"
	_ "time/tzdata" // people type times in their own zone, and a small image has no zone files

	"github.com/alecthomas/kong"

	"tpuboard/internal/app"
	"tpuboard/internal/config"
)

type commands struct {
	Demo      app.Demo      `cmd:"" help:"Run the dashboard on a simulated fleet, with no credentials and no sign-in."`
	Serve     app.Serve     `cmd:"" help:"Run the dashboard on your projects."`
	Check     app.Check     `cmd:"" help:"Test the credentials and each source, and print the fix for each failure."`
	Sim       app.Sim       `cmd:"" help:"Run the simulator of Google's APIs alone."`
	Backup    app.Backup    `cmd:"" help:"Copy the database, also while a server is using it."`
	List      app.List      `cmd:"" name:"ls" group:"remote" help:"List the fleet."`
	Wait      app.Wait      `cmd:"" group:"remote" help:"Wait until something runs, and print its full name. Exits with 1 if it has ended for good."`
	IPs       app.IPs       `cmd:"" name:"ips" group:"remote" help:"Print the workers' addresses, one to a line, in order."`
	SSHConfig app.SSHConfig `cmd:"" name:"ssh-config" group:"remote" help:"Print an SSH Host block for each worker."`
	Version   app.Version   `cmd:"" help:"Print the version."`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if len(os.Args) == 1 {
		os.Args = append(os.Args, "--help")
	}
	command := kong.Parse(&commands{},
		kong.Name("tpuboard"), kong.Description("A dashboard for Google Cloud TPUs."), config.Environment(),
		kong.Groups{"remote": "Commands that talk to a running server:"},
		kong.BindTo(ctx, (*context.Context)(nil)), kong.BindTo(os.Stdout, (*io.Writer)(nil)))
	command.FatalIfErrorf(command.Run(slog.New(slog.NewTextHandler(os.Stderr, nil))))
}
