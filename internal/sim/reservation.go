package sim

import (
	"cmp"
	"path"
	"strings"
	"time"
)

type reservation struct {
	pool
	site       *site
	id, family string
	start      time.Time
}

type wireReservation struct {
	Name     string `json:"name"`
	State    string `json:"state"`
	Standard struct {
		Size          int          `json:"size,omitempty"`
		CapacityUnits string       `json:"capacityUnits"`
		ResourceType  string       `json:"resourceType"`
		Interval      wireInterval `json:"interval"`
		Usage         struct {
			Total int64 `json:"total,string,omitempty"`
		} `json:"usage"`
	} `json:"standard"`
}

// AddReservation gives a project chips of its own, apart from the zone's capacity, or resizes them.
func (s *Sim) AddReservation(project, zone, id, family string, chips int) {
	s.lock()
	defer s.mu.Unlock()
	s.reserve(s.ensureSite(project, zone), id, family, chips)
}

func (s *Sim) reserve(st *site, id, family string, chips int) {
	res := st.reservations.get(id)
	if res == nil {
		res = &reservation{site: st, id: id, start: s.now.Truncate(24*time.Hour).AddDate(0, -1, 0)}
		st.reservations.put(id, res)
	}
	res.family, res.size = family, chips
	st.zone.offers[family] = true
	s.grantWaiting(&res.pool)
}

// poolFor finds the pool that a request or a lone node draws on. On a refusal it returns the zone's.
// A reservation's full name may be in another project.
func (s *Sim) poolFor(st *site, sh shape, t tier, reservationName string, slices int) (*pool, *Status) {
	shared := st.zone.pool(sh.family.name)
	if !t.reserved() {
		return shared, nil
	}
	want := path.Base(cmp.Or(reservationName, wildcard))
	refusal := &Status{Code: codeNotFound, Message: "Reservation not found"}
	host := st.project
	if rest, full := strings.CutPrefix(reservationName, "projects/"); full {
		id, _, _ := strings.Cut(rest, "/")
		host = s.projects[id]
	}
	if host == nil {
		return shared, refusal
	}
	var busy *pool
	for id, res := range host.site(st.zone).reservations.all() {
		switch {
		case res.family != sh.family.name || (want != wildcard && want != id):
		case res.fits(sh.chips * slices):
			return &res.pool, nil
		case res.size >= sh.chips*slices:
			busy = cmp.Or(busy, &res.pool)
		default:
			refusal = s.shortfall()
		}
	}
	if busy != nil {
		return busy, nil
	}
	return shared, refusal
}

func (s *Sim) shortfall() *Status {
	return withErrorID(cmp.Or(s.quirks.ShortfallCode, codeExhausted),
		"Insufficient reserved capacity. Contact customer support to increase your reservation.")
}

func (res *reservation) encode() []byte {
	w := wireReservation{Name: res.site.name("reservations", res.id), State: "ACTIVE"}
	w.Standard.Size, w.Standard.CapacityUnits, w.Standard.ResourceType = res.size, "CHIPS", res.family
	w.Standard.Interval = wireInterval{StartTime: timestamp{res.start}, EndTime: timestamp{res.start.AddDate(1, 0, 0)}}
	w.Standard.Usage.Total = int64(res.used)
	return encode(w)
}

func (s *Sim) listReservations(c *call) ([]byte, *Status) {
	return list(s, c, func(st *site) *index[*reservation] { return &st.reservations }, (*reservation).encode)
}
