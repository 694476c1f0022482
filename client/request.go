package client

import (
	"bytes"
	"context"
	"net/http"

	"google.golang.org/api/googleapi"
)

// Request is a call to an API that has no generated client. A body is JSON.
func (c *Caller) Request(method, address string, header http.Header, body []byte) Call {
	return func(ctx context.Context) error {
		request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
		if err != nil {
			return err
		}
		request.Header = header.Clone()
		if len(body) > 0 {
			request.Header.Set("Content-Type", "application/json")
		}
		response, err := c.http.Do(request)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		return googleapi.CheckResponse(response)
	}
}
