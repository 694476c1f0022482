package store

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"encoding/hex"
	"strconv"
)

// packedRows is a text of many rows, whose fields are separated by spaces.
// A day can have hundreds of thousands of spans, and the driver takes several times as long to hand over each row by itself.
type packedRows struct {
	rest    sql.RawBytes
	decoded []byte
	err     error
}

// eachPacked reads a query that selects a label and packed rows. Each visit must read the fields of one row.
func eachPacked(ctx context.Context, q querier, visit func(label int64, row *packedRows), query string, args ...any) error {
	var label int64
	var packed packedRows
	return eachRow(ctx, q, func(rows *sql.Rows) error {
		packed.err = rows.Scan(&label, &packed.rest)
		for packed.err == nil && len(packed.rest) > 0 {
			visit(label, &packed)
		}
		return packed.err
	}, query, args...)
}

func (p *packedRows) field() (field []byte) {
	field, p.rest, _ = bytes.Cut(p.rest, []byte{' '})
	return field
}

func (p *packedRows) number() int64 {
	number, err := strconv.ParseInt(string(p.field()), 10, 64)
	if err != nil {
		p.err = err
	}
	return number
}

// blob reads a field in hexadecimal. It is good until the next call.
func (p *packedRows) blob() []byte {
	var err error
	p.decoded, err = hex.AppendDecode(p.decoded[:0], p.field())
	p.err = cmp.Or(p.err, err)
	return p.decoded
}
