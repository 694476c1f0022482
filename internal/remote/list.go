package remote

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"text/tabwriter"
)

// item is what the commands use of a fleet item.
type item struct {
	Name, ID, Project, Zone, AcceleratorType, Tier, Phase, Cause, Owner string

	Chips     *int
	Stale     bool
	Addresses []struct {
		Node, Internal, External string
		Worker                   int
	}
}

// List prints what matches the words, as a table or as a JSON array of whole items.
func (c *Client) List(ctx context.Context, words []string, mine, asJSON bool) error {
	query := url.Values{"q": {strings.Join(words, " ")}, "mine": {strconv.FormatBool(mine)}, "limit": {"1000"}}
	items := []json.RawMessage{}
	for {
		var page struct {
			Items []json.RawMessage
			Next  string
		}
		if err := c.get(ctx, "/fleet", query, &page); err != nil {
			return err
		}
		items = append(items, page.Items...)
		if page.Next == "" {
			break
		}
		query.Set("cursor", page.Next)
	}
	if asJSON {
		encoded, err := json.MarshalIndent(items, "", "  ")
		if err != nil {
			return err
		}
		return c.print(plainJSON(encoded) + "\n")
	}
	if len(items) == 0 {
		c.note("Nothing matches.")
		return nil
	}
	return c.printTable(items)
}

// printTable has one word in each cell, so that awk can pick a column.
func (c *Client) printTable(items []json.RawMessage) error {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tSTATE\tTYPE\tCHIPS\tTIER\tPROJECT\tZONE\tOWNER")
	for _, raw := range items {
		var row item
		if err := json.Unmarshal(raw, &row); err != nil {
			return err
		}
		chips := ""
		if row.Chips != nil {
			chips = strconv.Itoa(*row.Chips)
		}
		cells := []string{row.ID, row.state(), row.AcceleratorType, chips, row.Tier, row.Project, row.Zone, row.Owner}
		for i, cell := range cells {
			cells[i] = cmp.Or(strings.Join(strings.Fields(plain(cell)), "_"), "-")
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	if err := table.Flush(); err != nil {
		return err
	}
	return c.print(text.String())
}

func (i item) state() string {
	state := i.Phase
	switch {
	case i.Phase != "dead":
	case i.Cause == "preempted", i.Cause == "failed", i.Cause == "expired":
		state = i.Cause
	default:
		state = "ended"
	}
	if i.Stale {
		return state + ",stale"
	}
	return state
}
