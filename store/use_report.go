package store

import (
	"context"
	"database/sql"
	"encoding/binary"
	"time"

	"tpuboard/internal/fleet"
)

// useCounts are numbers of periods.
type useCounts struct{ measured, used, idle int64 }

func countUse(classes []fleet.UseClass) (c useCounts) {
	var of [4]int64
	for _, class := range classes {
		of[class]++
	}
	return useCounts{int64(len(classes)) - of[fleet.Unmeasured], of[fleet.InUse], of[fleet.InIdleStretch]}
}

func (c useCounts) plus(other useCounts, sign int64) useCounts {
	return useCounts{c.measured + sign*other.measured, c.used + sign*other.used, c.idle + sign*other.idle}
}

// encodeStretches writes a varint for each stretch of one class: its length, and the class in the lowest two bits.
func encodeStretches(day *fleet.DayClasses) (encoded []byte) {
	for start, end := 0, 0; start < len(day); start = end {
		for end < len(day) && day[end] == day[start] {
			end++
		}
		encoded = binary.AppendUvarint(encoded, uint64(end-start)<<2|uint64(day[start]))
	}
	return encoded
}

func decodeStretches(encoded []byte) (day fleet.DayClasses) {
	for at := 0; ; {
		stretch, size := binary.Uvarint(encoded)
		if size <= 0 {
			return day
		}
		for left := stretch >> 2; left > 0 && at < len(day); left, at = left-1, at+1 {
			day[at] = fleet.UseClass(stretch & 3)
		}
		encoded = encoded[size:]
	}
}

// UseHours divides the running hours of Sums by their use, as far as that was measured. It counts the periods of use that lie wholly within p.
func (r *Report) UseHours(ctx context.Context, p fleet.Period) (map[fleet.Group]fleet.UseHours, error) {
	p = p.Within(r.kept())
	hours := map[fleet.Group]fleet.UseHours{}
	if p.Empty() {
		return hours, nil
	}
	blocks, edges := r.cover(p)
	counts := map[int64]useCounts{}
	err := eachRow(ctx, r.view, func(rows *sql.Rows) error {
		var key int64
		var c useCounts
		err := rows.Scan(&key, &c.measured, &c.used, &c.idle)
		counts[key] = c
		return err
	}, `WITH blocks AS MATERIALIZED (SELECT value ->> 0 AS days, value ->> 1 AS first, value ->> 2 AS beyond FROM json_each(nullif(?, '')))
		SELECT group_key, sum(measured), sum(used), sum(idle)
		FROM blocks b CROSS JOIN use_sums s ON s.days = b.days AND block >= first AND block < beyond GROUP BY group_key`, asJSON(&blocks))
	for _, edge := range edges {
		if err == nil {
			err = r.countEdge(ctx, counts, fleet.SlotFrom(time.UnixMilli(edge[0])), fleet.SlotAt(time.UnixMilli(edge[1])))
		}
	}
	each := fleet.UsePeriod.Hours()
	for key, c := range counts {
		if group := r.groups[key]; group != nil && c.measured > 0 {
			hours[*group] = fleet.UseHours{Measured: float64(c.measured) * each, Used: float64(c.used) * each, Idle: float64(c.idle) * each}
		}
	}
	return hours, err
}

// countEdge adds the periods from one up to another, which fill no day.
func (r *Report) countEdge(ctx context.Context, counts map[int64]useCounts, from, to fleet.Slot) error {
	if from >= to {
		return nil
	}
	var day, key int64
	var stretches sql.RawBytes
	return eachRow(ctx, r.view, func(rows *sql.Rows) error {
		if err := rows.Scan(&day, &key, &stretches); err != nil {
			return err
		}
		classes, first := decodeStretches(stretches), fleet.Slot(day)*fleet.SlotsPerDay
		counts[key] = counts[key].plus(countUse(classes[max(from-first, 0):min(to-first, fleet.SlotsPerDay)]), 1)
		return nil
	}, `SELECT day, group_key, stretches FROM use_days WHERE day BETWEEN ? AND ?`, from.Day(), (to - 1).Day())
}
