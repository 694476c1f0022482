package monitoring

import "bytes"

// cutPlainPoints takes the points out of a series, several times faster than encoding/json, which matters for the millions of a back-fill.
// It reads only the compact form of a gauge's numbers. For anything else it returns no points, and the document as it is.
func cutPlainPoints(document []byte) (rest []byte, points []Point) {
	before, text, more := bytes.Cut(document, []byte(`"points":[`))
	points = make([]Point, 0, bytes.Count(text, []byte("}}")))
	for more {
		var p Point
		if p, text, more = cutPlainPoint(text); !more {
			break
		}
		points = append(points, p)
		if after, ended := bytes.CutPrefix(text, []byte("]")); ended {
			return bytes.Join([][]byte{before, after}, []byte(`"points":[]`)), points
		}
		text, more = bytes.CutPrefix(text, []byte(","))
	}
	return document, nil
}

func cutPlainPoint(text []byte) (p Point, rest []byte, plain bool) {
	// A gauge's interval begins where it ends, so both times have one length.
	const start, end, value = `{"interval":{"startTime":"`, `","endTime":"`, `"},"value":{`
	text, plain = bytes.CutPrefix(text, []byte(start))
	length := bytes.IndexByte(text, '"')
	if !plain || length < 0 {
		return p, nil, false
	}
	text, plain = bytes.CutPrefix(text[length:], []byte(end))
	if !plain || len(text) < length || p.Time.UnmarshalText(text[:length]) != nil {
		return p, nil, false
	}
	if text, plain = bytes.CutPrefix(text[length:], []byte(value)); !plain {
		return p, nil, false
	}
	digits, plain := bytes.CutPrefix(text, []byte(`"doubleValue":`))
	if !plain {
		digits, plain = bytes.CutPrefix(text, []byte(`"int64Value":`))
	}
	digits, rest, closed := bytes.Cut(digits, []byte("}}"))
	var n number
	plain = plain && closed && n.UnmarshalJSON(digits) == nil && n.finite
	p.Value = n.value
	return p, rest, plain
}
