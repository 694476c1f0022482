package store

import (
	"bytes"
	"database/sql"
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
)

// withValues goes before a column of cut JSON in a SELECT, and puts the row's large values in front of it, as
// OFFSET:HEX separated by spaces. One statement reads both, so a prune cannot come between them.
const withValues = `iif(cuts = '', '', (
		SELECT group_concat(cut.key || ':' || hex(content.compressed), ' ' ORDER BY cut.key + 0)
		FROM json_each(cuts) cut LEFT JOIN large_contents content ON content.value = cut.value)) || ';' || `

// makeWhole reads what withValues selects. For a row of ended_documents it needs the resource's name, and otherwise none.
func makeWhole(selected []byte, endedName string) ([]byte, error) {
	if bytes.HasPrefix(selected, []byte("{")) {
		return nil, errors.New("JSON that may lack large values was selected without withValues")
	}
	cuts, stored, _ := bytes.Cut(selected, []byte(";"))
	rest, err := decompress(stored, endedName)
	if endedName != "" {
		_, rest, _ = bytes.Cut(rest, afterFacts)
	}
	if err != nil || len(rest) == 0 {
		return nil, err
	}
	var whole []byte
	copied := 0
	for cut := range bytes.FieldsSeq(cuts) {
		offset, content, err := readCut(cut)
		if err != nil || len(content) == 0 || offset < copied || offset > len(rest) {
			return nil, errors.Join(fmt.Errorf("the large value at byte %d is missing or damaged", offset), err)
		}
		whole, copied = append(append(whole, rest[copied:offset]...), content...), offset
	}
	return append(whole, rest[copied:]...), nil
}

func readCut(cut []byte) (offset int, content []byte, err error) {
	digits, encoded, _ := bytes.Cut(cut, []byte(":"))
	offset, errOffset := strconv.Atoi(string(digits))
	compressed, errHex := hex.AppendDecode(nil, encoded)
	content, err = decompress(compressed, "")
	return offset, content, errors.Join(errOffset, errHex, err)
}

// wholeJSON scans what withValues selects.
type wholeJSON struct{ json *[]byte }

func (w wholeJSON) Scan(source any) (err error) {
	var selected sql.NullString
	if err := selected.Scan(source); err != nil {
		return err
	}
	*w.json, err = makeWhole([]byte(selected.String), "")
	return err
}

// decodedJSON scans what withValues selects, and decodes it.
type decodedJSON[T any] struct{ value *T }

func wholeValue[T any](value *T) decodedJSON[T] { return decodedJSON[T]{value} }

func (d decodedJSON[T]) Scan(source any) error {
	var whole []byte
	if err := (wholeJSON{&whole}).Scan(source); err != nil {
		return err
	}
	return asJSON(d.value).Scan(string(whole))
}
