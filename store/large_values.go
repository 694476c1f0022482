package store

import (
	"bytes"
	"context"
	"crypto/sha256"
	"database/sql/driver"
	"errors"
	"fmt"
	"hash/maphash"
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

var quickHashSeed = maphash.MakeSeed()

// cutValues stores the long strings of a JSON text. It only looks for quotes, and any bytes at all read back as they were.
// Prune deletes a value unless the cuts are written to a row in this same transaction.
func (t *tx) cutValues(ctx context.Context, whole []byte) (cutJSON, error) {
	var rest, cuts []byte
	for start, end := nextLongString(whole, 0); start >= 0; start, end = nextLongString(whole, 1) {
		key, err := t.storeValue(ctx, whole[start:end])
		if err != nil {
			return cutJSON{}, err
		}
		rest, whole = append(rest, whole[:start]...), whole[end:]
		cuts = fmt.Appendf(cuts, `,"%d":%d`, len(rest), key)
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

// nextLongString finds the contents of the first long string from an offset that is outside any string. start is -1 if there is none.
func nextLongString(text []byte, from int) (start, end int) {
	for len(text)-from > largeValueSize {
		quote := bytes.IndexByte(text[from:], '"')
		if quote < 0 {
			break
		}
		start = from + quote + 1
		end = closingQuote(text, start)
		if end < 0 {
			break
		}
		if end-start >= largeValueSize {
			return start, end
		}
		from = end + 1
	}
	return -1, -1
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

// storeValue returns the key of a value. Most documents of a list share theirs, and then it costs neither SHA-256 nor a query.
func (t *tx) storeValue(ctx context.Context, content []byte) (int64, error) {
	quick := maphash.Bytes(quickHashSeed, content)
	if met := t.values[quick]; bytes.Equal(met.content, content) {
		return met.key, nil
	}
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
		t.values = map[uint64]largeValue{}
	}
	t.values[quick] = largeValue{content, key}
	return key, nil
}
