package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"time"

	"tpuboard/internal/sim"
)

type Sim struct {
	Listen   string        `help:"The address to listen on." default:"127.0.0.1:8081"`
	Projects int           `help:"Make this many projects, named sim-project-1 and so on, in place of the demo's fleet." placeholder:"N"`
	Requests *int          `help:"Spread this many requests over them." placeholder:"N"`
	Compute  int           `help:"Add this many TPU groups and VMs in Compute Engine, and twice as many other VMs." placeholder:"N"`
	Latency  time.Duration `help:"Add this much to every call, such as 200ms." placeholder:"D"`
	Seed     uint64        `help:"The same seed gives the same fleet." default:"1"`
	Harsh    bool          `help:"Give the awkward answer to everything that Google does not document."`

	MetadataBytes int  `help:"Give each of those requests a startup script of this size." placeholder:"N"`
	EndPerMinute  int  `help:"Preempt, delete and replace this many spot requests each minute." placeholder:"N"`
	ShuffleKeys   bool `help:"Send the keys of labels and metadata in a new order each time."`
}

const (
	maxSimProjects = 1000
	maxSimRequests = 500_000
	maxSimCompute  = 100_000
	maxSimMetadata = 256 << 10
	maxSimEndings  = 60_000
)

func (s *Sim) Run(ctx context.Context, out io.Writer, log *slog.Logger) error {
	requests := 60
	if s.Requests != nil {
		requests = *s.Requests
	}
	if s.Projects < 0 || s.Projects > maxSimProjects || requests < 0 || requests > maxSimRequests {
		return errors.New("the simulator takes up to 1,000 projects and 500,000 requests")
	}
	if s.MetadataBytes < 0 || s.MetadataBytes > maxSimMetadata || s.EndPerMinute < 0 || s.EndPerMinute > maxSimEndings {
		return errors.New("the simulator takes up to 262,144 bytes of metadata and 60,000 endings a minute")
	}
	if s.Compute < 0 || s.Compute > maxSimCompute {
		return errors.New("the simulator takes up to 100,000 groups and VMs in Compute Engine")
	}
	listener, err := listen(s.Listen)
	if err != nil {
		return err
	}
	cloud := s.populated(requests)
	if err := cloud.PopulateCompute(cmp.Or(s.Projects, 1), s.Compute); err != nil {
		return errors.Join(err, listener.Close())
	}
	fmt.Fprintf(out, "A simulated Cloud TPU API is running at %s\nTo see it:\n\n  tpuboard serve --no-credentials --endpoint %[1]s --db sim.db --project %s\n\n",
		baseURL(listener), strings.Join(cloud.Projects(), ","))
	return serveHTTP(ctx, listener, cloud, log)
}

func (s *Sim) populated(requests int) *sim.Sim {
	options := sim.Options{Seed: s.Seed, Latency: s.Latency, MetadataBytes: s.MetadataBytes}
	if s.Harsh {
		options.Quirks = sim.Harsh()
	}
	options.Quirks.ShuffleKeys = options.Quirks.ShuffleKeys || s.ShuffleKeys
	cloud := sim.New(options)
	if s.Projects == 0 && s.Requests == nil && s.MetadataBytes == 0 && s.EndPerMinute == 0 && s.Compute == 0 {
		cloud.PopulateDemo()
		cloud.Liven()
	} else {
		cloud.PopulateSized(cmp.Or(s.Projects, 1), requests)
		cloud.EndPerMinute(s.EndPerMinute)
	}
	return cloud
}
