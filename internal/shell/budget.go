package shell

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
	costOfVariable  = 16   // for each one that a branch copies
	costOfParsing   = 8    // for each byte
	costOfCall      = 4000 // a call out of this package, to the caller or to the pattern library

	maxDepth  = 100
	maxFrames = 2000
)

type budget struct {
	spent, depth int
	exceeded     string // the limit that was hit, as a clause that can follow "because"
}

func (b *budget) stop(limit string) {
	if b.exceeded == "" {
		b.exceeded = limit
	}
}

// spend counts work, and reports whether reading may go on.
func (b *budget) spend(work int) bool {
	b.spent += work
	if b.spent > maxWork {
		b.stop("the script loops or expands too much")
	}
	return b.exceeded == ""
}

// descend enters one level of nesting. Call ascend afterwards, even if it returns false.
func (b *budget) descend() bool {
	b.depth++
	if b.depth > maxDepth {
		b.stop("the script is nested too deeply")
	}
	return b.spend(costOfStatement)
}

func (b *budget) ascend() { b.depth-- }

// depthLimitedReader fails once its caller's stack is deep. The shell parser recurses without a limit, and Go cannot
// recover from a stack overflow. The parser reads a kilobyte at a time, so this stops every kind of nesting early.
type depthLimitedReader struct{ source io.Reader }

func (r depthLimitedReader) Read(p []byte) (int, error) {
	if runtime.Callers(maxFrames, make([]uintptr, 1)) > 0 {
		return 0, errors.New("nested too deeply")
	}
	return r.source.Read(p[:min(len(p), 1024)])
}
