package handlers

import (
	"encoding/base64"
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

// askedPage is the limit, and the key that the page begins after.
func askedPage(c echo.Context) (limit int, after string, err error) {
	if limit, err = limitOf(c); err != nil {
		return 0, "", err
	}
	key, err := base64.RawURLEncoding.DecodeString(c.QueryParam("cursor"))
	if err != nil || len(key) > 0 && !strings.HasPrefix(string(key), "projects/") {
		return 0, "", badCursor()
	}
	return limit, string(key), nil
}

// sendPage pages by key and not by position, so that items added or removed between pages do not cause others to be skipped or repeated.
func sendPage[Item, JSON any](c echo.Context, items []Item, key func(Item) string, asJSON func(Item) JSON) error {
	return sendPageOf(c, items, len(items), key, asJSON)
}

// sendPageOf is for a list that is not all in memory. The items must include those of the page, and the one after them.
func sendPageOf[Item, JSON any](c echo.Context, items []Item, total int, key func(Item) string, asJSON func(Item) JSON) error {
	page, next, err := pageOf(c, items, key)
	if err != nil {
		return err
	}
	reply := listJSON[JSON]{Items: []JSON{}, Total: total, Next: next}
	for _, item := range page {
		reply.Items = append(reply.Items, asJSON(item))
	}
	return c.JSON(http.StatusOK, reply)
}

// pageOf picks the items of the page that was asked for, and returns the cursor of the next if there is one.
func pageOf[Item any](c echo.Context, items []Item, key func(Item) string) (page []Item, next string, err error) {
	limit, after, err := askedPage(c)
	if err != nil {
		return nil, "", err
	}
	type keyed struct {
		key  string
		item Item
	}
	var rest []keyed
	for _, item := range items {
		if k := key(item); k > after {
			rest = append(rest, keyed{k, item})
		}
	}
	slices.SortFunc(rest, func(a, b keyed) int { return strings.Compare(a.key, b.key) })
	if len(rest) > limit {
		rest, next = rest[:limit], base64.RawURLEncoding.EncodeToString([]byte(rest[limit-1].key))
	}
	for _, k := range rest {
		page = append(page, k.item)
	}
	return page, next, nil
}
