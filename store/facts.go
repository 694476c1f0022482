package store

import (
	"bytes"
	"context"
	"encoding/json"

	"tpuboard/internal/fleet"
)

// afterFacts parts the facts from the document in ended_documents. Facts are compact JSON, which has no line end.
var afterFacts = []byte("\n")

// saveFacts does not compress, for the same reason as saveDocument.
func (t *tx) saveFacts(ctx context.Context, r *fleet.Resource) error {
	return t.exec(ctx, `INSERT INTO live_facts (resource, json) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET json = ?2`, r.Key, asJSON(&r.Facts))
}

// decodeFacts reads the column facts of the view resources into fleet.Facts, or into a struct with some of its fields.
func decodeFacts[T any](stored []byte, name string, into *T) error {
	text, err := decompress(stored, name)
	if err != nil {
		return err
	}
	facts, _, _ := bytes.Cut(text, afterFacts)
	return json.Unmarshal(facts, into)
}
