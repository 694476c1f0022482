package monitoring

import (
	"bytes"
	"errors"
	"math"
	"strconv"
	"time"

	"tpuboard/client"
)

type wireLabels struct {
	Labels map[string]string `json:"labels"`
}

type wireSeries struct {
	Metric   wireLabels `json:"metric"`
	Resource wireLabels `json:"resource"`
	Points   []struct {
		Interval struct {
			End time.Time `json:"endTime"`
		} `json:"interval"`
		Value struct {
			Double number `json:"doubleValue"`
			Int64  number `json:"int64Value"`
		} `json:"value"`
	} `json:"points"`
}

// number may come in quotes, as an int64 and NaN do.
type number struct {
	value  float64
	finite bool
}

func (n *number) UnmarshalJSON(text []byte) (err error) {
	n.value, err = strconv.ParseFloat(string(bytes.Trim(text, `"`)), 64)
	n.finite = !math.IsNaN(n.value) && !math.IsInf(n.value, 0)
	return err
}

// decodeSeries leaves out a point without a number, which must not pass for zero.
func decodeSeries(document []byte) (Series, error) {
	wire, err := client.Decode[wireSeries](document)
	series := Series{Resource: wire.Resource.Labels, Metric: wire.Metric.Labels}
	for _, p := range wire.Points {
		switch {
		case err == nil && p.Interval.End.IsZero():
			err = client.Unreadable(errors.New("it has a point without a time"))
		case p.Value.Double.finite:
			series.Points = append(series.Points, Point{p.Interval.End, p.Value.Double.value})
		case p.Value.Int64.finite:
			series.Points = append(series.Points, Point{p.Interval.End, p.Value.Int64.value})
		}
	}
	return series, err
}
