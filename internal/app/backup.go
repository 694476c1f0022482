package app

import (
	"context"
	"fmt"
	"io"

	"tpuboard/store"
)

type Backup struct {
	DB  string `help:"The SQLite file." default:"tpuboard.db"`
	Out string `arg:"" help:"The copy. It must not exist yet."`
}

func (b *Backup) Run(ctx context.Context, out io.Writer) error {
	if err := store.Backup(ctx, b.DB, b.Out); err != nil {
		return err
	}
	_, err := fmt.Fprintf(out, "Copied %s to %s. It holds secrets, as the original does.\n", b.DB, b.Out)
	return err
}
