package compute

import (
	"cmp"
	"strconv"
)

const consoleBuffer = 1 << 20

func (e *Engine) getSerialPort(c *Call) ([]byte, *Error) {
	v, refusal := target[*vm](e, c)
	port := cmp.Or(c.Query.Get("port"), "1")
	start, err := strconv.Atoi(cmp.Or(c.Query.Get("start"), "0"))
	switch {
	case refusal != nil:
		return nil, refusal
	case len(port) != 1 || port < "1" || port > "4":
		return nil, invalid("port", port, "Must be from 1 to 4.")
	case err != nil:
		return nil, invalid("start", c.Query.Get("start"), "Must be a number of bytes.")
	case v.status != statusRunning:
		return nil, NotReady(v.relative())
	}
	var console string
	if v.past != nil && port == "1" {
		console = e.host.Console(v.past)
	}
	if start < 0 {
		start += len(console)
	}
	start = min(max(start, len(console)-consoleBuffer, 0), len(console))
	return c.mask.apply(encode(struct {
		Kind     string `json:"kind"`
		Contents string `json:"contents"`
		Start    long   `json:"start"`
		Next     long   `json:"next"`
		SelfLink string `json:"selfLink"`
	}{"compute#serialPortOutput", console[start:], long(start), long(len(console)), v.link() + "/serialPort"})), nil
}
