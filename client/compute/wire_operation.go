package compute

import (
	"cmp"
	"context"
	"net/url"

	"tpuboard/internal/fleet"
)

// operation is Google's record of a change, or of something that Google itself did to a VM.
type operation struct {
	Name                string    `json:"name"`
	SelfLink            string    `json:"selfLink"`
	Status              string    `json:"status"`
	OperationType       string    `json:"operationType"`
	TargetLink          string    `json:"targetLink"`
	TargetID            string    `json:"targetId"`
	ClientOperationID   string    `json:"clientOperationId"`
	User                string    `json:"user"`
	InsertTime          string    `json:"insertTime"`
	EndTime             string    `json:"endTime"`
	HTTPErrorStatusCode int       `json:"httpErrorStatusCode"`
	HTTPErrorMessage    string    `json:"httpErrorMessage"`
	Error               errorList `json:"error"`
}

func (o operation) done() bool { return o.Status == "DONE" }

// failure is nil unless the operation has failed.
func (o operation) failure() *fleet.Error {
	if failure := o.Error.failure(o.HTTPErrorStatusCode); failure != nil || o.HTTPErrorStatusCode < 400 {
		return failure
	}
	return &fleet.Error{Kind: fleet.Other, Message: cmp.Or(o.HTTPErrorMessage, "The operation failed, and Google gave no reason."), Upstream: true}
}

// listOperations reads those of a zone or a region. The filter may be empty. Google may ignore it, so check the result.
func (c *Client) listOperations(ctx context.Context, project, location, filter string) ([]operation, error) {
	path := scopePath(project, location) + "/operations"
	if filter != "" {
		found, err := listAll[operation](ctx, c, path, url.Values{"filter": {filter}})
		if !fleet.IsKind(err, fleet.Invalid) {
			return found, err
		}
	}
	return listAll[operation](ctx, c, path, nil)
}
