package handlers

import (
	"slices"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/capacity"
	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

type capacityJSON struct {
	Project string `json:"project"`
	Zone    string `json:"zone"`
	quotaUseJSON
	// Region and Requests are null where no such limit is known.
	Region   *capJSON `json:"region"`
	Requests *capJSON `json:"requests"`
}

// quotaUseJSON is a quota and what draws on it, in either source.
type quotaUseJSON struct {
	Family   string     `json:"family"`
	Pool     fleet.Pool `json:"pool"`
	Running  *int       `json:"running"`
	Waiting  *int       `json:"waiting"`
	Dead     *int       `json:"dead"`
	Other    *int       `json:"other"`
	Reserved *int       `json:"reserved"`
	Limit    *int       `json:"limit"`
	Stale    bool       `json:"stale"`
}

func quotaUseOf(line capacity.Line) quotaUseJSON {
	use := quotaUseJSON{Family: line.Family, Pool: line.Pool, Stale: line.Stale}
	if !line.Unsized {
		use.Running, use.Waiting, use.Dead, use.Other = &line.Running.Amount, &line.Waiting.Amount, &line.Dead.Amount, &line.Other.Amount
		use.Reserved = &line.Reserved.Amount
	}
	if line.Limit.Known {
		use.Limit = &line.Limit.Value
	}
	return use
}

type capJSON struct {
	Used  int `json:"used"`
	Limit int `json:"limit"`
}

func capOf(shared capacity.Cap) *capJSON {
	if !shared.Limit.Known {
		return nil
	}
	return &capJSON{shared.Used, shared.Limit.Value}
}

func (s *Server) apiCapacity(c echo.Context) error {
	switch source := fleet.Source(text.Keyword(c.QueryParam("source"))); source {
	case "", fleet.TPUSource:
		return s.apiTPUCapacity(c)
	case fleet.ComputeSource:
		return s.apiComputeCapacity(c)
	default:
		return fleet.Errorf(fleet.Invalid, "source is tpu or compute, not %q.", source)
	}
}

func (s *Server) apiTPUCapacity(c echo.Context) error {
	ledger, err := s.ledger(c, askedProjects(c)...)
	if err != nil {
		return err
	}
	lines := slices.DeleteFunc(slices.Clone(ledger.Lines), func(line capacity.Line) bool { return !queryAllows(c, "zone", line.Zone) })
	return sendPage(c, lines, func(line capacity.Line) string { return "projects/" + line.String() }, func(line capacity.Line) capacityJSON {
		item := capacityJSON{Project: line.Project, Zone: line.Zone, quotaUseJSON: quotaUseOf(line)}
		item.Region, item.Requests = capOf(ledger.RegionCap(line.Account)), capOf(ledger.RequestCap(line.Project, line.Zone))
		return item
	})
}
