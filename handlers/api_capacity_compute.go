package handlers

import (
	"slices"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/capacity"
	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
	"tpuboard/internal/text"
)

// chipQuotaJSON is one of Compute Engine's quotas, in chips.
type chipQuotaJSON struct {
	Project string `json:"project"`
	Region  string `json:"region"`
	quotaUseJSON
}

func (s *Server) apiComputeCapacity(c echo.Context) error {
	ledger, err := s.ledgerOf(c, fleet.ComputeSource, askedProjects(c)...)
	if err != nil {
		return err
	}
	// Either parameter takes a region, or a zone that stands for its region.
	allows := func(key, region string) bool {
		asked := query.Values(c.QueryParams(), key, text.Keyword)
		return len(asked) == 0 || slices.ContainsFunc(asked, func(place string) bool { return fleet.Region(place) == region })
	}
	lines := slices.DeleteFunc(slices.Clone(ledger.Lines), func(line capacity.Line) bool {
		return !allows("region", line.Zone) || !allows("zone", line.Zone)
	})
	return sendPage(c, lines, func(line capacity.Line) string { return "projects/" + line.String() }, func(line capacity.Line) chipQuotaJSON {
		return chipQuotaJSON{Project: line.Project, Region: line.Zone, quotaUseJSON: quotaUseOf(line)}
	})
}
