package handlers

import (
	"errors"
	"fmt"
	"hash/crc32"
	"net/http"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
)

type lookupJSON struct {
	Status readiness `json:"status"`
	Detail string    `json:"detail"`
	// Follow is a race's id or a full name. Unlike a short id, it cannot become ambiguous.
	Follow string `json:"follow"`
	// Version changes with Detail.
	Version string         `json:"version"`
	Item    *fleetItemJSON `json:"item"`
}

// lookUp says how the name in the query stands.
func (s *Server) lookUp(c echo.Context) (f follower, follow string, p progress, err error) {
	typed := strings.TrimSpace(c.QueryParam("name"))
	if f, err = s.follower(c); err != nil {
		return f, typed, p, err
	}
	found, err := f.resolve(typed)
	if errors.Is(err, errUnread) {
		return f, typed, progress{status: isPending, detail: "The server is still reading the fleet, and has not seen " + typed + " so far."}, nil
	}
	if err != nil {
		return f, typed, p, err
	}
	if p, err = f.follow(found); err == nil && p.unknown {
		err = unknownName(typed)
	}
	return f, found.String(), p, err
}

func (p progress) version() string { return fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(p.detail))) }

// apiLookup serves tpuboard wait and ips.
func (s *Server) apiLookup(c echo.Context) error {
	hold, err := askedHold(c)
	if err != nil {
		return err
	}
	var f follower
	var follow string
	var p progress
	seen := c.QueryParam("version")
	err = s.holdUntil(c, hold, func() (done bool, err error) {
		f, follow, p, err = s.lookUp(c)
		return p.status != isPending || seen != "" && seen != p.version(), err
	})
	if err != nil {
		return withCandidates(c, err)
	}
	reply := lookupJSON{Status: p.status, Detail: p.detail, Follow: follow, Version: p.version()}
	if p.entry != nil {
		item, err := s.wholeFleetItem(c, p.entry, f.fleet.Feeds)
		if err != nil {
			return err
		}
		reply.Item = &item
	}
	return c.JSON(http.StatusOK, reply)
}

// withCandidates sends an ambiguity, and passes any other error on.
func withCandidates(c echo.Context, err error) error {
	several, ok := errors.AsType[ambiguity](err)
	if !ok {
		return err
	}
	return c.JSON(http.StatusBadRequest, struct {
		Error      *errorJSON `json:"error"`
		Candidates []string   `json:"candidates"`
	}{errorAsJSON(several.refusal), several.candidates})
}

type sshConfigJSON struct {
	Config string `json:"config"`
	// Skipped run, but are stale or lack addresses.
	Skipped []fleet.Name `json:"skipped"`
}

// apiSSHConfig is for one name, or else for all that runs and matches the fleet's filters.
func (s *Server) apiSSHConfig(c echo.Context) error {
	reply := sshConfigJSON{Skipped: []fleet.Name{}}
	if c.QueryParams().Has("name") {
		_, _, p, err := s.lookUp(c)
		if err != nil {
			return withCandidates(c, err)
		}
		if p.status != isReady {
			return fleet.Errorf(fleet.WrongState, "%s", p.detail)
		}
		reply.Config = fleet.SSHConfig(p.entry)
		return c.JSON(http.StatusOK, reply)
	}
	found, err := s.matching(c, query.Fleet)
	if err != nil {
		return err
	}
	var reachable []*fleet.Entry
	for _, e := range found.entries {
		switch {
		case e.Deleted(), e.Phase() != fleet.Running, e.EmptyPool():
		case e.Reachable() && !found.feeds.Stale(e.Name, s.Store.Now()):
			reachable = append(reachable, e)
		default:
			reply.Skipped = append(reply.Skipped, e.Name)
		}
	}
	slices.SortFunc(reachable, func(a, b *fleet.Entry) int { return strings.Compare(a.Name.String(), b.Name.String()) })
	reply.Config = fleet.SSHConfig(reachable...)
	return c.JSON(http.StatusOK, reply)
}
