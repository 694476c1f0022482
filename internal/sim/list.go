package sim

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"slices"
	"strconv"
	"strings"
)

// cursor is the content of a page token. It marks the last item sent, so a paged list is no snapshot:
// it misses what is created behind the cursor.
type cursor struct {
	zone, id      string
	sentEmptyPage bool // the empty page of the ShortPages quirk has been sent
}

func (c *call) scope() string { return c.method + " " + c.name() }

func (c *call) token(at cursor) string {
	fields := []string{c.scope(), at.zone, at.id, strconv.FormatBool(at.sentEmptyPage)}
	return base64.RawURLEncoding.EncodeToString([]byte(strings.Join(fields, "\n")))
}

func (c *call) paging(most int) (from cursor, size int, refusal *Status) {
	size, err := strconv.Atoi(cmp.Or(c.query.Get("pageSize"), "0"))
	if err != nil || size < 0 {
		return from, 0, badField("page_size", "The page size must be a number that is not negative.")
	}
	if token := c.query.Get("pageToken"); token != "" {
		text, err := base64.RawURLEncoding.DecodeString(token)
		fields := strings.Split(string(text), "\n")
		if err != nil || len(fields) != 4 || fields[0] != c.scope() {
			return from, 0, badField("page_token", "The page token is invalid.")
		}
		from = cursor{zone: fields[1], id: fields[2], sentEmptyPage: fields[3] == "true"}
	}
	return from, min(cmp.Or(size, most), most), nil
}

// list answers one page. render returns nil for an item that is hidden.
func list[T any](s *Sim, c *call, collection func(*site) *index[T], render func(T) []byte) ([]byte, *Status) {
	from, size, refusal := c.paging(s.pageSize)
	if refusal != nil {
		return nil, refusal
	}
	sites, unreachable := s.sitesOf(c)
	if s.quirks.ShortPages && !from.sentEmptyPage {
		from.sentEmptyPage = true
		return c.page(nil, c.token(from), unreachable), nil
	}
	var items [][]byte
	var last cursor
	for _, st := range sites {
		if st.zone.name < from.zone {
			continue
		}
		if st.zone.name > from.zone {
			from.id = ""
		}
		for id, item := range collection(st).after(from.id) {
			data := render(item)
			if data == nil || (c.faults.omit != nil && slices.Contains(c.faults.omit, st.name(c.kind, id))) {
				continue
			}
			if len(items) == size {
				return c.page(items, c.token(last), unreachable), nil
			}
			items, last = append(items, data), cursor{zone: st.zone.name, id: id}
		}
	}
	return c.page(items, "", unreachable), nil
}

// sitesOf returns the sites that a list covers, in order, and names those that do not answer.
func (s *Sim) sitesOf(c *call) (sites []*site, unreachable []string) {
	if c.site != nil {
		return []*site{c.site}, nil
	}
	for name, z := range s.zones.all() {
		switch st := c.project.site(z); {
		case !st.down || c.zone != wildcard:
			sites = append(sites, st)
		case c.kind == "reservations": // Its reply has no such field.
		case s.quirks.UnreachableOnce && c.query.Get("pageToken") != "":
		case s.quirks.UnreachableAsNames:
			unreachable = append(unreachable, st.location())
		default:
			unreachable = append(unreachable, name)
		}
	}
	return sites, unreachable
}

// page joins items that are already encoded. Like Google, it leaves out whatever is empty.
func (c *call) page(items [][]byte, next string, unreachable []string) []byte {
	if c.faults.RepeatToken {
		next = cmp.Or(c.query.Get("pageToken"), next, c.token(cursor{}))
	}
	rest := encode(struct {
		NextPageToken string   `json:"nextPageToken,omitempty"`
		Unreachable   []string `json:"unreachable,omitempty"`
	}{next, unreachable})
	if len(items) == 0 {
		return rest
	}
	tail := "]}"
	if string(rest) != "{}" {
		tail = "]," + string(rest[1:])
	}
	items[0] = slices.Concat([]byte(`{"`+strings.TrimSuffix(c.method, ".list")+`":[`), items[0])
	items[len(items)-1] = slices.Concat(items[len(items)-1], []byte(tail))
	return bytes.Join(items, []byte(","))
}
