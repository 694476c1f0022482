package client

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	alpha "google.golang.org/api/tpu/v2alpha1"

	"tpuboard/internal/fleet"
)

// Operation is Google's record of a change under way.
type Operation struct {
	Name    string
	Done    bool
	Error   *fleet.Error
	Verb    string
	Target  string
	Created time.Time
}

// Targets ignores the project, which Google may give as a number.
func (o Operation) Targets(name fleet.Name) bool {
	target, err := fleet.ParseName(o.Target)
	target.Project = name.Project
	return err == nil && target == name
}

func (c *Client) Operation(ctx context.Context, name string) (Operation, error) {
	return c.operation(ctx, via(c.stable.Operations.Get(name)), via(c.alpha.Operations.Get(name)))
}

// Operations lists those that Google still holds for the resource.
func (c *Client) Operations(ctx context.Context, name fleet.Name) ([]Operation, error) {
	var found []Operation
	zone := name.Location()
	err := c.eachPage(ctx, paged(c.stable.Operations.List(zone)), paged(c.alpha.Operations.List(zone)), func(p page) error {
		for _, wire := range p.Operations {
			if operation := readOperation(wire); operation.Targets(name) {
				found = append(found, operation)
			}
		}
		return nil
	})
	return found, err
}

func (c *Client) operation(ctx context.Context, inStable, inAlpha sender) (Operation, error) {
	reply, err := c.send(ctx, inStable, inAlpha)
	if err != nil {
		return Operation{}, err
	}
	wire, err := decode[alpha.Operation](reply.body)
	if err == nil && wire.Name == "" {
		err = unreadable(errors.New("it names no operation"))
	}
	return readOperation(wire), err
}

func readOperation(wire alpha.Operation) Operation {
	var metadata alpha.OperationMetadata
	_ = json.Unmarshal(wire.Metadata, &metadata) // without metadata an operation can still be followed
	operation := Operation{Name: wire.Name, Done: wire.Done, Verb: metadata.Verb, Target: metadata.Target, Created: fleet.ReadTime(metadata.CreateTime)}
	if wire.Error != nil {
		operation.Error = fleet.Classify(wire.Error)
	}
	return operation
}
