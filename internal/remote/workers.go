package remote

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
)

// IPs prints one address a line, in worker order: all of them, or none.
func (c *Client) IPs(ctx context.Context, name string, external bool) error {
	var found lookup
	switch err := c.get(ctx, "/lookup", url.Values{"name": {name}}, &found); {
	case err != nil:
		return err
	case found.Status == "ended":
		return errors.New(plain(found.Detail))
	case found.Status != "ready" || found.Item == nil:
		return errors.New(plain(found.Detail + " To wait for it: tpuboard wait " + name))
	}
	var lines strings.Builder
	for _, worker := range found.Item.Addresses {
		address := worker.Internal
		if external {
			address = worker.External
		}
		if address == "" {
			return fmt.Errorf("Worker %d of %s has no external address. Leave out --external for the internal ones.", worker.Worker, plain(worker.Node))
		}
		lines.WriteString(plain(address) + "\n")
	}
	if strings.Contains(name, "/") && !strings.Contains(name, found.Item.Name) {
		c.note("That was an option of a race. These are the workers of its winner, " + found.Item.Name + ".")
	}
	return c.print(lines.String())
}

// SSHConfig prints the Host blocks of one name, or with nil of everything that runs.
func (c *Client) SSHConfig(ctx context.Context, name *string, mine bool) error {
	query := url.Values{}
	switch {
	case name != nil && mine:
		return errors.New("Give a name or --mine, not both.")
	case name != nil:
		query.Set("name", *name)
	case mine:
		query.Set("mine", "true")
	}
	var reply struct {
		Config  string
		Skipped []string
	}
	if err := c.get(ctx, "/ssh-config", query, &reply); err != nil {
		return err
	}
	for _, skipped := range reply.Skipped {
		c.note("Left out, as it is stale or lacks addresses: " + skipped)
	}
	if reply.Config == "" && len(reply.Skipped) == 0 {
		c.note("Nothing is running.")
	}
	return c.print(reply.Config)
}
