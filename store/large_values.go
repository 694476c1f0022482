package store

import (
	"bytes"
	"context"
	"crypto/sha256"
	"database/sql/driver"
	"errors"
	"fmt"
)

// largeValueSize is the length from which a JSON string is worth a row of its own.
const largeValueSize = 256

// cutJSON is JSON whose long strings have been emptied, and stored in large_values.
type cutJSON struct {
	rest []byte
	cuts string // a JSON object from offsets in rest to the values' keys, or empty
}

type largeValue struct {
	content []byte
	key     int64
}

// metValues are the values that a transaction has stored or looked up, by their first bytes. Most documents of a list
// share theirs, and one that is met again costs a single comparison: no search for its end, no hash and no query.
type metValues map[[largeValueSize]byte][]largeValue

// maxAlike bounds the comparisons where many values start alike.
const maxAlike = 8

// at returns the value, if any, that is the whole of the string whose contents start the text.
func (m metValues) at(text []byte) (largeValue, bool) {
	if len(text) > largeValueSize {
		for _, value := range m[[largeValueSize]byte(text)] {
			if after, starts := bytes.CutPrefix(text, value.content); starts && len(after) > 0 && after[0] == '"' {
				return value, true
			}
		}
	}
	return largeValue{}, false
}

func (m metValues) add(value largeValue) {
	start := [largeValueSize]byte(value.content)
	m[start] = append(m[start][max(0, len(m[start])-maxAlike+1):], value)
}

// cutValues stores the long strings of a JSON text. It only looks for quotes, and any bytes at all read back as they were.
// Prune deletes a value unless the cuts are written to a row in this same transaction.
func (t *tx) cutValues(ctx context.Context, whole []byte) (cutJSON, error) {
	var rest, cuts []byte
	for start, value := t.values.nextLongString(whole, 0); start >= 0; start, value = t.values.nextLongString(whole, 1) {
		if value.key == 0 {
			var err error
			if value.key, err = t.storeValue(ctx, value.content); err != nil {
				return cutJSON{}, err
			}
		}
		rest, whole = append(rest, whole[:start]...), whole[start+len(value.content):]
		cuts = fmt.Appendf(cuts, `,"%d":%d`, len(rest), value.key)
	}
	if cuts == nil {
		return cutJSON{rest: whole}, nil
	}
	return cutJSON{append(rest, whole...), "{" + string(cuts[1:]) + "}"}, nil
}

// cutValuesOf is cutValues for what asJSON makes.
func (t *tx) cutValuesOf(ctx context.Context, column driver.Valuer) (cutJSON, error) {
	value, err := column.Value()
	if err != nil {
		return cutJSON{}, err
	}
	text, _ := value.(string)
	return t.cutValues(ctx, []byte(text))
}

// nextLongString finds the contents of the first long string from an offset that is outside any string.
// start is -1 if there is none, and the key is 0 unless the value has been met.
func (m metValues) nextLongString(text []byte, from int) (start int, value largeValue) {
	for len(text)-from > largeValueSize {
		quote := bytes.IndexByte(text[from:], '"')
		if quote < 0 {
			break
		}
		start = from + quote + 1
		if value, met := m.at(text[start:]); met {
			return start, value
		}
		end := closingQuote(text, start)
		if end < 0 {
			break
		}
		if end-start >= largeValueSize {
			return start, largeValue{content: text[start:end]}
		}
		from = end + 1
	}
	return -1, largeValue{}
}

func closingQuote(text []byte, from int) int {
	for {
		quote := bytes.IndexByte(text[from:], '"')
		if quote < 0 {
			return -1
		}
		quote += from
		escape := quote
		for escape > from && text[escape-1] == '\\' {
			escape--
		}
		if (quote-escape)%2 == 0 {
			return quote
		}
		from = quote + 1
	}
}

// storeValue returns the key of a value, and stores the value if it is new.
func (t *tx) storeValue(ctx context.Context, content []byte) (int64, error) {
	hash := sha256.Sum256(content)
	key, err := findOne(ctx, t, scanValue[int64], `SELECT key FROM large_values WHERE hash = +?`, hash[:])
	if errors.Is(err, ErrNotFound) {
		key, err = t.insert(ctx, `INSERT INTO large_values (hash) VALUES (?)`, hash[:])
		if err == nil {
			err = t.exec(ctx, `INSERT INTO large_contents (value, compressed) VALUES (?, ?)`, key, compress(content, ""))
		}
	}
	if err != nil {
		return 0, err
	}
	if t.values == nil {
		t.values = metValues{}
	}
	t.values.add(largeValue{content, key})
	return key, nil
}
