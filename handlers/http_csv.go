package handlers

import (
	"encoding/csv"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/labstack/echo/v4"
)

type csvDownload struct{ writer *csv.Writer }

func (s *Server) startCSV(c echo.Context, subject string, headings ...string) csvDownload {
	if s.simulated() {
		subject = "simulated-" + subject
	}
	c.Response().Header().Set(echo.HeaderContentType, "text/csv; charset=utf-8")
	c.Response().Header().Set(echo.HeaderContentDisposition, fmt.Sprintf(`attachment; filename="tpuboard-%s-%s.csv"`, subject, s.Store.Now().Format(time.DateOnly)))
	out := csvDownload{csv.NewWriter(c.Response())}
	out.row(headings...)
	return out
}

func (d csvDownload) row(cells ...string) {
	for i, cell := range cells {
		// A spreadsheet would run it as a formula.
		if cell != "" && strings.ContainsRune("=+-@\t\r", rune(cell[0])) {
			cells[i] = "'" + cell
		}
	}
	_ = d.writer.Write(cells) // finish reports the first error
}

func (d csvDownload) finish() error {
	d.writer.Flush()
	return d.writer.Error()
}

func csvTime(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}

// csvCount leaves an unknown count empty, so that a sum does not take it for zero.
func csvCount(n int) string {
	if n == 0 {
		return ""
	}
	return strconv.Itoa(n)
}
