package client

import (
	"context"
	"errors"
)

// pageSize is large on purpose. Google lowers it to its own maximum.
const pageSize = 1000

type listCall[Self, Result any] interface {
	generatedCall[Self, Result]
	PageSize(int64) Self
	PageToken(string) Self
}

// Pager builds the call for one page of a list.
type Pager func(token string) Call

func Paged[Generated listCall[Generated, Result], Result any](call Generated) Pager {
	return func(token string) Call {
		if token != "" {
			call.PageToken(token)
		}
		return Via(call.PageSize(pageSize))
	}
}

// EachPage follows a list to its end. visit returns the next page's token, which even an empty page may carry.
func (c *Caller) EachPage(ctx context.Context, list Pager, visit func(Reply) (next string, err error)) error {
	return followPages(func(token string) (string, error) {
		reply, err := c.Send(ctx, list(token))
		if err != nil {
			return "", err
		}
		return visit(reply)
	})
}

func followPages(read func(token string) (next string, err error)) (err error) {
	seen := map[string]bool{}
	for token := ""; ; {
		token, err = read(token)
		if err != nil || token == "" {
			return err
		}
		if seen[token] {
			return Unreadable(errors.New("it repeats a page token"))
		}
		seen[token] = true
	}
}
