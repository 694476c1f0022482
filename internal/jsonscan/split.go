package jsonscan

import (
	"errors"
	"io"
	"strings"
	"sync"
)

// bufferSize holds several items with a startup script each, so that few are cut in two and scanned again.
const bufferSize = 256 << 10

var buffers = sync.Pool{New: func() any { return new([bufferSize]byte) }}

// ReadError is a failure of Split's reader, as opposed to a fault in what was read.
type ReadError struct{ error }

func (e ReadError) Unwrap() error { return e.error }

// Split reads an object to its end, and hands each element of the array under one key to visit, with its Digest.
// It returns the object without that key. An item is valid only during its visit, so the memory that
// Split needs follows the largest item and not their number.
//
// The key may be a path such as items/*/instances, in which * stands for every key.
//
// Split checks everything but the inside of strings. That is left to whoever decodes an item or the
// rest, and an item whose digest is that of a valid one needs no check.
func Split(r io.Reader, key string, visit func(item []byte, digest uint64)) (rest []byte, err error) {
	buffer, _ := buffers.Get().(*[bufferSize]byte)
	defer buffers.Put(buffer)
	return split(r, buffer[:0], key, visit)
}

func split(r io.Reader, buffer []byte, key string, visit func([]byte, uint64)) ([]byte, error) {
	s := splitter{scanner: scanner{data: buffer}, from: r, visit: visit, rest: []byte("{")}
	if err := s.object(strings.Split(key, "/")); err != nil {
		return nil, err
	}
	for s.atEnd() {
		if s.whole {
			return append(s.rest, '}'), nil
		}
		if err := s.fill(); err != nil {
			return nil, err
		}
	}
	return nil, errMalformed
}

type splitter struct {
	scanner
	from  io.Reader
	visit func([]byte, uint64)
	rest  []byte
}

// step runs a scan, and runs it again with more data for as long as the data ends too soon.
func (s *splitter) step(scan func() error) error {
	for {
		start := s.at
		s.depth, s.members = 0, s.members[:0]
		err := scan()
		if s.whole || !errors.Is(err, io.ErrUnexpectedEOF) {
			return err
		}
		s.at = start
		if err := s.fill(); err != nil {
			return err
		}
	}
}

// fill drops what has been scanned and reads until the buffer is full. It doubles a buffer that one item half fills.
func (s *splitter) fill() error {
	buffer, unread := s.data[:cap(s.data)], s.data[s.at:]
	if len(unread) > len(buffer)/2 {
		buffer = make([]byte, 2*len(buffer))
	}
	size := copy(buffer, unread)
	for size < len(buffer) && !s.whole {
		n, err := s.from.Read(buffer[size:])
		size, s.whole = size+n, errors.Is(err, io.EOF)
		if err != nil && !s.whole {
			return ReadError{err}
		}
	}
	s.data, s.at = buffer[:size], 0
	return nil
}

func (s *splitter) each(opening, closing byte, readOne func() error) error {
	if err := s.step(func() error { return s.expect(opening) }); err != nil {
		return err
	}
	for first := true; ; first = false {
		var more bool
		err := s.step(func() (err error) {
			more, err = s.more(first, closing)
			return err
		})
		if err != nil || !more {
			return err
		}
		if err := readOne(); err != nil {
			return err
		}
	}
}

func (s *splitter) object(path []string) error {
	return s.each('{', '}', func() error { return s.member(path) })
}

func (s *splitter) member(path []string) error {
	var onPath bool
	err := s.step(func() error {
		start := s.at
		key, err := s.key()
		if err != nil {
			return err
		}
		c, err := s.peek()
		onPath = (path[0] == "*" || isKey(key, path[0])) && c != 'n' // null is no list
		if err != nil || onPath && len(path) == 1 {
			return err
		}
		if !onPath {
			if _, err := s.value(); err != nil {
				return err
			}
		}
		s.keep(s.data[start:s.at])
		return nil
	})
	switch {
	case err != nil || !onPath:
		return err
	case len(path) == 1:
		return s.each('[', ']', func() error { return s.step(s.item) })
	}
	s.rest = append(s.rest, '{')
	err = s.object(path[1:])
	s.rest = append(s.rest, '}')
	return err
}

// keep adds a member, or the key of one, to the rest.
func (s *splitter) keep(member []byte) {
	if s.rest[len(s.rest)-1] != '{' {
		s.rest = append(s.rest, ',')
	}
	s.rest = append(s.rest, member...)
}

func (s *splitter) item() error {
	if _, err := s.peek(); err != nil {
		return err
	}
	start := s.at
	digest, err := s.value()
	if err == nil {
		s.visit(s.data[start:s.at], digest)
	}
	return err
}
