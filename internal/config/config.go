// Package config turns flags, the environment and a YAML file into one validated value.
package config

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
	"tpuboard/internal/tpuspec"
)

// Google says which projects to read, and how. The check command needs no other settings.
type Google struct {
	Config        File        `help:"A YAML file with any of these settings. A flag beats the environment, which beats the file." placeholder:"FILE"`
	Project       []string    `help:"A project id. Repeat it, or separate several with commas." placeholder:"ID"`
	Zone          []string    `help:"Read only these zones. The default is every zone." placeholder:"ZONE"`
	Source        []string    `help:"What to read: tpu (the Cloud TPU API), compute (Compute Engine and GKE), logs (creators and startup scripts) and metrics (use, which Google bills)." default:"tpu,compute,logs" placeholder:"NAME"`
	API           tpuspec.API `help:"v2alpha1 or v2. Only v2alpha1 shows flex-start and can start maintenance." default:"v2alpha1"`
	Endpoint      string      `help:"A base URL in place of Google's, for every API. Plain http only on loopback." placeholder:"URL"`
	NoCredentials bool        `help:"Send no credentials, for the simulator."`
}

type Serve struct {
	Google
	SignIn      `group:"Sign-in"`
	Listen      string   `help:"The address to listen on." default:"127.0.0.1:8080"`
	DB          string   `help:"The SQLite file." default:"tpuboard.db"`
	Poll        Duration `help:"How often to read the fleet, from 1s." default:"10s"`
	AdminToken  string   `help:"The admin's token. Without sign-in, one is made and kept in the database." placeholder:"TOKEN"`
	KeepHistory Duration `help:"How long to keep deleted resources, usage and the activity, from 7d." default:"400d"`
	IdleAfter   Duration `help:"How long hardware shows no use before it counts as idle, from 15m to 48h. It needs the source metrics." default:"2h"`
	LogFormat   string   `help:"text or json." default:"text"`
	ReadOnly    bool     `help:"Refuse every change to Google."`
}

// Duration takes every spelling that the create form does.
type Duration time.Duration

func (d *Duration) UnmarshalText(typed []byte) error {
	parsed, err := text.ParseDuration(string(typed))
	*d = Duration(parsed)
	return err
}

func (g *Google) Scope() fleet.Scope {
	return fleet.Scope{Projects: g.Project, Zones: g.Zone, Sources: g.named(fleet.Sources()), Telemetry: g.named(fleet.TelemetrySources())}
}

func (g *Google) named(sources []fleet.Source) []fleet.Source {
	return slices.DeleteFunc(sources, func(source fleet.Source) bool { return !slices.Contains(g.Source, string(source)) })
}

func (g *Google) cleanSources() error {
	g.Source = cleanList(strings.Fields(strings.Join(g.Source, " ")))
	for _, source := range g.Source {
		if !slices.Contains(append(fleet.Sources(), fleet.TelemetrySources()...), fleet.Source(source)) {
			return fmt.Errorf("source takes tpu, compute, logs and metrics, not %q", source)
		}
	}
	if len(g.named(fleet.Sources())) == 0 {
		return errors.New("source replaces the default list, so it must name tpu, compute or both")
	}
	return nil
}

func (g *Google) cleanScope() error {
	g.Project, g.Zone = cleanList(g.Project), cleanList(g.Zone)
	if len(g.Project) == 0 {
		return errors.New("name a project with --project or in the config file, or try `tpuboard demo`, which needs none")
	}
	for _, project := range g.Project {
		if !fleet.ValidProject(project) {
			return fmt.Errorf("project %q is not a project id; `gcloud projects list` shows the ids", project)
		}
	}
	for _, zone := range g.Zone {
		if !fleet.ValidZone(zone) {
			return fmt.Errorf("zone %q is not a zone, such as us-east5-a", zone)
		}
	}
	return nil
}

// Clean normalises case and spaces, and returns the first invalid setting as an error.
func (g *Google) Clean() error {
	if err := g.cleanScope(); err != nil {
		return err
	}
	g.API, g.Endpoint = tpuspec.API(text.Keyword(string(g.API))), strings.TrimSpace(g.Endpoint)
	if err := g.cleanSources(); err != nil {
		return err
	}
	if g.API != tpuspec.V2 && g.API != tpuspec.V2Alpha1 {
		return fmt.Errorf("api is v2alpha1 or v2, not %q", g.API)
	}
	if g.Endpoint == "" {
		return nil
	}
	return checkSecureURL("endpoint", g.Endpoint)
}

func (s *Serve) Clean() error {
	if err := s.Google.Clean(); err != nil {
		return err
	}
	s.Listen, s.AdminToken = strings.TrimSpace(s.Listen), strings.TrimSpace(s.AdminToken)
	if !hasPort(s.Listen) {
		return fmt.Errorf("listen %q is not an address with a port, such as 127.0.0.1:8080 or :8080", s.Listen)
	}
	if time.Duration(s.Poll) < time.Second {
		return errors.New("poll must be at least 1s")
	}
	if time.Duration(s.KeepHistory) < fleet.LineageGap {
		return errors.New("keep-history must be at least 7d, for owners and protection to last as promised")
	}
	if idleAfter := time.Duration(s.IdleAfter); idleAfter < fleet.ShortestIdleAfter || idleAfter > fleet.LongestIdleAfter {
		return errors.New("idle-after must be from 15m to 48h")
	}
	s.LogFormat = text.Keyword(s.LogFormat)
	if s.LogFormat != "text" && s.LogFormat != "json" {
		return fmt.Errorf("log-format is text or json, not %q", s.LogFormat)
	}
	if s.DB == "" {
		return errors.New("db must name a file")
	}
	return s.clean()
}

func hasPort(address string) bool {
	_, port, err := net.SplitHostPort(address)
	if err == nil {
		_, err = net.LookupPort("tcp", port)
	}
	return err == nil
}

func cleanList(values []string) []string {
	var cleaned []string
	for _, value := range values {
		value = strings.ToLower(strings.TrimSpace(value))
		if value != "" && !slices.Contains(cleaned, value) {
			cleaned = append(cleaned, value)
		}
	}
	return cleaned
}

// checkSecureURL accepts only a URL that a credential can safely be sent to: https, or http on loopback.
func checkSecureURL(setting, text string) error {
	address, err := url.Parse(text)
	if err != nil || !isWebURL(address) {
		return fmt.Errorf("%s %q is not a URL, such as http://127.0.0.1:8081", setting, shownURL(text))
	}
	ip, _ := netip.ParseAddr(address.Hostname())
	if address.Scheme == "http" && !ip.IsLoopback() && !strings.EqualFold(address.Hostname(), "localhost") {
		return fmt.Errorf("%s %q would be reached in the clear; use https, or a loopback address", setting, shownURL(text))
	}
	return nil
}

func isWebURL(address *url.URL) bool {
	return address.Host != "" && (address.Scheme == "http" || address.Scheme == "https")
}
