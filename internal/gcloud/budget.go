package gcloud

import (
	"errors"
	"io"
	"runtime"
)

// Work is counted, not timed, so a paste reads the same on every machine. The unit is one byte of expanded text.
const (
	maxWork         = 32 << 20
	costOfStatement = 100
	costOfWord      = 32
	costOfVariable  = 16 // for each one that a branch copies
	costOfParsing   = 8  // a byte
	costOfCreate    = 4000

	maxDepth  = 100
	maxFrames = 2000
)

type budget struct {
	spent, depth int
	exceeded     string // the limit that was hit, as a clause
}

func (b *budget) stop(limit string) {
	if b.exceeded == "" {
		b.exceeded = limit
	}
}

func (b *budget) spend(work int) bool {
	if b.spent += work; b.spent > maxWork {
		b.stop("the script loops or expands too much")
	}
	return b.exceeded == ""
}

// descend is paired with ascend, whatever it returns.
func (b *budget) descend() bool {
	if b.depth++; b.depth > maxDepth {
		b.stop("the script is nested too deeply")
	}
	return b.spend(costOfStatement)
}

func (b *budget) ascend() { b.depth-- }

// shallowReader fails once its caller's stack is deep. The shell parser recurses without a limit, and Go cannot
// recover from a stack overflow. The parser reads a kilobyte at a time, so this stops every kind of nesting early.
type shallowReader struct{ source io.Reader }

func (r shallowReader) Read(p []byte) (int, error) {
	if runtime.Callers(maxFrames, make([]uintptr, 1)) > 0 {
		return 0, errors.New("nested too deeply")
	}
	return r.source.Read(p[:min(len(p), 1024)])
}
