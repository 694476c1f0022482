package views

import "math"

// box is a part of a panel, in percent.
type box struct{ X, Y, Width, Height float64 }

// treemap gives each weight a box of that share, in reading order. aspect is the panel's width over its height.
func treemap(weights []float64, within box, aspect float64) []box {
	switch len(weights) {
	case 0:
		return nil
	case 1:
		return []box{within}
	}
	var total float64
	for _, weight := range weights {
		total += weight
	}
	cut, before := 1, weights[0]
	for cut < len(weights)-1 && math.Abs(before+weights[cut]-total/2) < math.Abs(before-total/2) {
		cut, before = cut+1, before+weights[cut]
	}
	// Names fit best in a tile that is wider than it is high.
	const bestAspect = 1.6
	first, second := within, within
	if within.Width*aspect > within.Height*bestAspect {
		first.Width *= before / total
		second.X, second.Width = within.X+first.Width, within.Width-first.Width
	} else {
		first.Height *= before / total
		second.Y, second.Height = within.Y+first.Height, within.Height-first.Height
	}
	return append(treemap(weights[:cut], first, aspect), treemap(weights[cut:], second, aspect)...)
}
