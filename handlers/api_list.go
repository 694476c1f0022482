package handlers

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/fleet"
)

const (
	defaultLimit = 100
	maxLimit     = 1000
)

type listJSON[T any] struct {
	Items []T    `json:"items"`
	Total int    `json:"total"`
	Next  string `json:"next"`
}

func limitOf(c echo.Context) (int, error) {
	text := strings.TrimSpace(c.QueryParam("limit"))
	if text == "" {
		return defaultLimit, nil
	}
	limit, err := strconv.Atoi(text)
	if err != nil || limit < 1 || limit > maxLimit {
		return 0, fleet.Errorf(fleet.Invalid, "limit is a number from 1 to %d, not %q.", maxLimit, text)
	}
	return limit, nil
}

func badCursor() *fleet.Error {
	return fleet.Errorf(fleet.Invalid, "That cursor is not one that this list gave out. Start again without it.")
}

// sendPage pages by key and not by position, so that items added or removed between pages do not cause others to be skipped or repeated.
func sendPage[Item, JSON any](c echo.Context, items []Item, key func(Item) string, asJSON func(Item) JSON) error {
	limit, err := limitOf(c)
	if err != nil {
		return err
	}
	after, err := base64.RawURLEncoding.DecodeString(c.QueryParam("cursor"))
	if err != nil || len(after) > 0 && !strings.HasPrefix(string(after), "projects/") {
		return badCursor()
	}
	type keyed struct {
		key  string
		item Item
	}
	var rest []keyed
	for _, item := range items {
		if k := key(item); k > string(after) {
			rest = append(rest, keyed{k, item})
		}
	}
	slices.SortFunc(rest, func(a, b keyed) int { return strings.Compare(a.key, b.key) })
	reply := listJSON[JSON]{Items: []JSON{}, Total: len(items)}
	if len(rest) > limit {
		rest, reply.Next = rest[:limit], base64.RawURLEncoding.EncodeToString([]byte(rest[limit-1].key))
	}
	for _, k := range rest {
		reply.Items = append(reply.Items, asJSON(k.item))
	}
	return c.JSON(http.StatusOK, reply)
}

func entryKey(e *fleet.Entry) string { return fmt.Sprintf("%s %020d", e.Name, e.Key) }
