package store

import (
	"bytes"
	_ "embed"
	"io"
	"sync"

	"github.com/klauspost/compress/flate"
)

// dictionary1 holds what most facts and documents have in common. Stored rows cannot be read without these very bytes,
// so it is never edited: a better one gets a file and a mark of its own.
//
//go:embed dictionary1.txt
var dictionary1 string

const (
	// deflated1 starts what was compressed with dictionary1. No JSON starts with it.
	deflated1 = 1
	// deflateLevel is the lowest that searches thoroughly, which short texts need.
	deflateLevel = 7
)

// A compressor takes a megabyte, so both kinds are reused.
var (
	compressors = sync.Pool{New: func() any {
		writer, _ := flate.NewWriter(nil, deflateLevel) // only a wrong level fails
		return writer
	}}
	decompressors = sync.Pool{New: func() any { return flate.NewReader(nil) }}
)

// compress takes as its hint a text that data is likely to repeat, such as a resource's name. decompress needs the same one.
func compress(data []byte, hint string) []byte {
	if len(data) == 0 {
		return []byte{}
	}
	writer := compressors.Get().(*flate.Writer)
	defer compressors.Put(writer)
	out := bytes.NewBuffer(append(make([]byte, 0, len(data)/2), deflated1))
	writer.ResetDict(out, []byte(dictionary1+hint))
	_, _ = writer.Write(data) // a buffer cannot fail
	_ = writer.Close()
	return out.Bytes()
}

// decompress returns what is not compressed as it is.
func decompress(data []byte, hint string) ([]byte, error) {
	if len(data) == 0 || data[0] != deflated1 {
		return data, nil
	}
	reader := decompressors.Get().(io.Reader)
	defer decompressors.Put(reader)
	if err := reader.(flate.Resetter).Reset(bytes.NewReader(data[1:]), []byte(dictionary1+hint)); err != nil {
		return nil, err
	}
	return io.ReadAll(reader)
}
