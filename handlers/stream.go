package handlers

import (
	"bytes"
	"fmt"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"tpuboard/internal/fleet"
	"tpuboard/static"
	"tpuboard/views"
)

const (
	// heartbeatEvery also bounds how late a page learns of what time alone changes, such as a row turning stale.
	heartbeatEvery = 4 * time.Second
	// updateGap merges a burst of commits into one update.
	updateGap = 150 * time.Millisecond
	// renderWait limits the wait for a rendering slot, so that a few slow pages cannot stall every stream.
	renderWait   = 2 * time.Second
	writeTimeout = 15 * time.Second
)

// updateBuffers are shared, as a stream is idle between updates.
var updateBuffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// stream sends a page's live regions: all of them on connecting, and then those that change.
func (s *Server) stream(c echo.Context) error {
	page, build, err := s.followedPage(c)
	if err != nil {
		return err
	}
	c.Response().Header().Set(echo.HeaderContentType, "text/event-stream")
	c.Response().Header().Set("X-Accel-Buffering", "no")
	release, staysOpen := s.streams.claim(c.Request())
	defer release()
	s.viewers.Add(1)
	defer s.viewers.Add(-1)
	heartbeat := time.NewTicker(heartbeatEvery)
	defer heartbeat.Stop()
	sent := map[string]uint64{}
	for {
		changed := s.Store.Changed()
		// Whoever has lost access since the last update gets no more.
		who, err := s.identify(c.Request())
		if err != nil || len(who.Projects) == 0 || who.via != callerOf(c).via {
			return err
		}
		page.Set(callerKey, who)
		update, err := s.changedRegions(page, build, sent)
		if err != nil {
			return err
		}
		if s.push(c, update) != nil || !staysOpen {
			return nil // the viewer has left, has stopped reading, or will ask again
		}
		updateBuffers.Put(update)
		select {
		case <-changed:
			time.Sleep(updateGap)
		case <-heartbeat.C:
		case <-c.Request().Context().Done():
			return nil
		case <-s.stopping:
			return nil
		}
	}
}

func followedURL(c echo.Context) *url.URL {
	address, _ := url.Parse(localPath(c.QueryParam("page"), "/")) // localPath has parsed it once
	return address
}

// followedPage routes the page that a stream was asked to follow, as if the browser had requested it.
func (s *Server) followedPage(c echo.Context) (echo.Context, builder, error) {
	request, address := c.Request().Clone(c.Request().Context()), followedURL(c)
	request.URL = address
	page := s.echo.NewContext(request, nil)
	s.echo.Router().Find(http.MethodGet, address.EscapedPath(), page)
	if address.Path == views.StatusOnly {
		return page, func(echo.Context) (templ.Component, error) { return views.StatusPage(), nil }, nil
	}
	build, live := s.livePages()[page.Path()]
	if !live {
		return nil, nil, fleet.Errorf(fleet.NotFound, "%s is not a live page.", address.Path)
	}
	return page, build, nil
}

// changedRegions takes one of updateBuffers only once it has its turn, as hundreds of streams may be waiting.
func (s *Server) changedRegions(page echo.Context, build builder, sent map[string]uint64) (*bytes.Buffer, error) {
	select {
	case s.rendering <- struct{}{}:
		defer func() { <-s.rendering }()
	case <-time.After(renderWait):
	}
	component, err := build(page)
	if err != nil {
		return nil, err
	}
	update := updateBuffers.Get().(*bytes.Buffer)
	update.Reset()
	return update, views.EachRegion(s.viewContext(page, &s.rows), component, func(region views.Region) {
		if digest := region.Digest(s.seed); digest != sent[region.ID] {
			sent[region.ID] = digest
			writeData(update, region.HTML)
		}
	})
}

func writeData(events *bytes.Buffer, html []byte) {
	events.Grow(len(html) + 256)
	// A bare CR would end a line of the stream, and so split the event.
	if bytes.ContainsRune(html, '\r') {
		html = bytes.ReplaceAll(html, []byte("\r"), []byte("&#13;"))
	}
	for line := range bytes.SplitSeq(html, []byte("\n")) {
		events.WriteString("data: ")
		events.Write(line)
		events.WriteString("\n")
	}
}

func (s *Server) push(c echo.Context, events *bytes.Buffer) error {
	if events.Len() > 0 {
		events.WriteString("\n")
	}
	fmt.Fprintf(events, "retry: 1500\nevent: heartbeat\ndata: %d %s\n\n", s.Store.Now().UnixMilli(), static.Version())
	control := http.NewResponseController(c.Response().Writer)
	if err := control.SetWriteDeadline(time.Now().Add(writeTimeout)); err != nil {
		return err
	}
	if _, err := c.Response().Write(events.Bytes()); err != nil {
		return err
	}
	if err := control.Flush(); err != nil {
		return err
	}
	// The connection may serve other requests after this one.
	return control.SetWriteDeadline(time.Time{})
}
