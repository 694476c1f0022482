package tpu

import (
	"context"
	"encoding/json"
	"errors"

	alpha "google.golang.org/api/tpu/v2alpha1"

	"tpuboard/client"
	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

// targets reports whether an operation's target is the name. It ignores the project, which Google may give as a number.
func targets(target string, name fleet.Name) bool {
	parsed, err := fleet.ParseName(target)
	parsed.Project = name.Project
	return err == nil && parsed == name
}

func (c *Client) Operation(ctx context.Context, name string) (fleet.Operation, error) {
	return c.operation(ctx, client.Via(c.stable.Operations.Get(name)), client.Via(c.alpha.Operations.Get(name)))
}

// Operations lists those that Google still holds for the resource.
func (c *Client) Operations(ctx context.Context, name fleet.Name) ([]fleet.Operation, error) {
	var found []fleet.Operation
	zone := name.Location()
	err := c.eachPage(ctx, client.Paged(c.stable.Operations.List(zone)), client.Paged(c.alpha.Operations.List(zone)), func(p page) error {
		for _, wire := range p.Operations {
			if operation, target := readOperation(wire); targets(target, name) {
				found = append(found, operation)
			}
		}
		return nil
	})
	return found, err
}

func (c *Client) operation(ctx context.Context, inStable, inAlpha client.Call) (fleet.Operation, error) {
	reply, err := c.send(ctx, inStable, inAlpha)
	if err != nil {
		return fleet.Operation{}, err
	}
	wire, err := client.Decode[alpha.Operation](reply.Body)
	if err == nil && wire.Name == "" {
		err = client.Unreadable(errors.New("it names no operation"))
	}
	operation, _ := readOperation(wire)
	return operation, err
}

func readOperation(wire alpha.Operation) (operation fleet.Operation, target string) {
	var metadata alpha.OperationMetadata
	_ = json.Unmarshal(wire.Metadata, &metadata) // without metadata an operation can still be followed
	// Google documents no verb for a reset, so any other is left without a step.
	step := map[string]fleet.Step{"create": fleet.StepCreate, "delete": fleet.StepDelete}[metadata.Verb]
	operation = fleet.Operation{Name: wire.Name, Done: wire.Done, Step: step, Created: text.ReadTime(metadata.CreateTime)}
	if wire.Error != nil {
		operation.Error = ClassifyStatus(wire.Error)
	}
	return operation, metadata.Target
}
