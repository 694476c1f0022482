// Package jsonscan splits, compares and trims JSON without decoding it, which is what makes an unchanged poll cheap.
package jsonscan

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"slices"

	"github.com/cespare/xxhash/v2"
)

var errMalformed = errors.New("it is not JSON")

// maxDepth is that of encoding/json.
const maxDepth = 10_000

// Digest stands for a document, whatever its white space and the order of its keys. Strings and numbers count as they
// are spelt, and so does text that is not JSON. Digests are stored, so a change here makes every one look new, once.
func Digest(document []byte) uint64 {
	s := scanner{data: document, whole: true}
	sum, err := s.value()
	if err != nil || !s.atEnd() {
		return xxhash.Sum64(document)
	}
	return sum
}

// scanner reads values from data. Where data ends too soon, its error is io.ErrUnexpectedEOF.
type scanner struct {
	data  []byte
	at    int
	depth int
	whole bool // nothing follows data, so a number may end with it
	// checkStrings makes it look inside strings, which costs several times as much as all the rest.
	checkStrings bool
	members      []member // of the objects and arrays that are open
	scratch      []byte
}

type member struct{ key, value uint64 }

// peek returns the next byte that is not white space.
func (s *scanner) peek() (byte, error) {
	for ; s.at < len(s.data); s.at++ {
		if c := s.data[s.at]; c != ' ' && c != '\n' && c != '\t' && c != '\r' {
			return c, nil
		}
	}
	return 0, io.ErrUnexpectedEOF
}

func (s *scanner) atEnd() bool {
	_, err := s.peek()
	return err != nil
}

func (s *scanner) expect(want byte) error {
	c, err := s.peek()
	if err == nil && c != want {
		return errMalformed
	}
	s.at++
	return err
}

// more steps to the next member of an object or an array, or else past its closing bracket.
func (s *scanner) more(first bool, closing byte) (bool, error) {
	switch c, err := s.peek(); {
	case err != nil:
		return false, err
	case c == closing:
		s.at++
		return false, nil
	case first:
		return true, nil
	}
	return true, s.expect(',')
}

// value reads one value, and returns its digest.
func (s *scanner) value() (uint64, error) {
	var text []byte
	c, err := s.peek()
	switch {
	case err != nil:
	case c == '{':
		return s.container('}')
	case c == '[':
		return s.container(']')
	case c == '"':
		text, err = s.quoted()
	default:
		text, err = s.literal()
	}
	return xxhash.Sum64(text), err
}

func (s *scanner) container(closing byte) (uint64, error) {
	if s.depth == maxDepth {
		return 0, errMalformed
	}
	s.at++
	s.depth++
	base := len(s.members)
	more, err := s.more(true, closing)
	for ; more && err == nil; more, err = s.more(false, closing) {
		if err := s.addMember(closing == '}'); err != nil {
			return 0, err
		}
	}
	sum := s.combine(closing, s.members[base:])
	s.members = s.members[:base]
	s.depth--
	return sum, err
}

func (s *scanner) addMember(keyed bool) (err error) {
	var m member
	if keyed {
		key, err := s.key()
		if err != nil {
			return err
		}
		m.key = xxhash.Sum64(key)
	}
	m.value, err = s.value()
	s.members = append(s.members, m)
	return err
}

// combine hashes members in the order of their keys. The sort is stable, so an array keeps
// its order, and so do the values of a repeated key. No string or literal starts with a closing bracket.
func (s *scanner) combine(closing byte, members []member) uint64 {
	slices.SortStableFunc(members, func(a, b member) int { return cmp.Compare(a.key, b.key) })
	text := s.scratch[:0]
	text = append(text, closing)
	for _, m := range members {
		text = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(text, m.key), m.value)
	}
	s.scratch = text
	return xxhash.Sum64(text)
}

// key reads a key and its colon, and returns the key with its quotes.
func (s *scanner) key() ([]byte, error) {
	if c, err := s.peek(); err != nil || c != '"' {
		return nil, cmp.Or(err, errMalformed)
	}
	key, err := s.quoted()
	if err != nil {
		return nil, err
	}
	return key, s.expect(':')
}

// quoted reads a string by jumping from one quote to the next, until one follows an even number of backslashes.
func (s *scanner) quoted() ([]byte, error) {
	rest := s.data[s.at:]
	for end := 1; ; {
		next := bytes.IndexByte(rest[end:], '"')
		if next < 0 {
			return nil, io.ErrUnexpectedEOF
		}
		end += next + 1
		backslashes := 0
		for rest[end-2-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 1 {
			continue
		}
		s.at += end
		if s.checkStrings && !validString(rest[1:end-1]) {
			return nil, errMalformed
		}
		return rest[:end], nil
	}
}

// validString takes what lies between a string's quotes, in which no backslash comes last.
func validString(text []byte) bool {
	for i := 0; i < len(text); i++ {
		if c := text[i]; c != '\\' {
			if c < ' ' {
				return false
			}
			continue
		}
		i++
		switch text[i] {
		case '"', '\\', '/', 'b', 'f', 'n', 'r', 't':
		case 'u':
			if i+4 >= len(text) || !isHex(text[i+1]) || !isHex(text[i+2]) || !isHex(text[i+3]) || !isHex(text[i+4]) {
				return false
			}
		default:
			return false
		}
	}
	return true
}

func isHex(c byte) bool { return '0' <= c && c <= '9' || 'a' <= c && c <= 'f' || 'A' <= c && c <= 'F' }

// literal reads a number, true, false or null.
func (s *scanner) literal() ([]byte, error) {
	text := s.data[s.at:]
	if end := bytes.IndexAny(text, ",}] \n\t\r"); end >= 0 {
		text = text[:end]
	} else if !s.whole {
		return nil, io.ErrUnexpectedEOF
	}
	if !json.Valid(text) {
		return nil, errMalformed
	}
	s.at += len(text)
	return text, nil
}

// isKey reports whether a key, with its quotes, spells the name.
func isKey(key []byte, name string) bool {
	if bytes.IndexByte(key, '\\') < 0 {
		return string(key[1:len(key)-1]) == name
	}
	var spelt string
	return json.Unmarshal(key, &spelt) == nil && spelt == name
}
