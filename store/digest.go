package store

import (
	"context"
	"encoding/binary"

	"tpuboard/internal/fleet"
	"tpuboard/internal/jsonscan"
)

// digest is a jsonscan.Digest as it is stored.
type digest [8]byte

func asDigest(sum uint64) (d digest) {
	binary.BigEndian.PutUint64(d[:], sum)
	return d
}

func digestOf(item fleet.Observation) digest {
	if item.Digest == 0 {
		return asDigest(jsonscan.Digest(item.Document))
	}
	return asDigest(item.Digest)
}

// renewDigest reports whether the stored document has this digest after all, as when an earlier release, which
// hashed in another way, wrote the row. It then stores the digest and nothing else, so the next poll need not look.
func (t *tx) renewDigest(ctx context.Context, old *liveRow, sum digest) (bool, error) {
	stored, err := document(ctx, t, old.Key)
	if err != nil || asDigest(jsonscan.Digest(stored)) != sum {
		return false, err
	}
	renewed := *old
	renewed.digest, renewed.decoded = sum, true
	t.rows[old.Name] = &renewed
	return true, t.exec(ctx, `UPDATE resource_rows SET digest = ? WHERE key = ?`, sum[:], old.Key)
}
