package bert

import (
	"math"
	"sync"
)

type layerNorm struct {
	gain, bias []float32
	epsilon    float32
}

// add sets each row of x to the normalized sum of itself and that row of y.
func (n layerNorm) add(x, y []float32) {
	width := len(n.gain)
	bias := n.bias[:width]
	for at := 0; at < len(x); at += width {
		row, other := x[at:][:width], y[at:][:width]
		var sum, squares float32
		for i := range row {
			v := row[i] + other[i]
			row[i] = v
			sum += v
			squares += v * v
		}
		mean := sum / float32(width)
		scale := float32(1 / math.Sqrt(float64(max(0, squares/float32(width)-mean*mean)+n.epsilon)))
		for i, gain := range n.gain {
			row[i] = (row[i]-mean)*scale*gain + bias[i]
		}
	}
}

// A curve is a function as straight segments: zero below -curveReach, and the last segment
// onward above curveReach. math.Erf and math.Exp would cost as much as the products.
type curve [curvePoints]struct{ value, slope float32 }

const (
	curvePoints = 2048
	curveReach  = 16
	curveStep   = 2.0 * curveReach / curvePoints
)

func sample(f func(float64) float64) *curve {
	var c curve
	for i := range c {
		x := float64(i)*curveStep - curveReach
		slope := (f(x+curveStep) - f(x)) / curveStep
		c[i].value, c[i].slope = float32(f(x)-slope*x), float32(slope)
	}
	c[0].value, c[0].slope = 0, 0
	return &c
}

func (c *curve) at(x float32) float32 {
	i := int(x*(1/curveStep) + curvePoints/2)
	if uint(i) >= curvePoints {
		if i = 0; x > 0 {
			i = curvePoints - 1
		}
	}
	return c[i].value + c[i].slope*x
}

var (
	geluCurve = sync.OnceValue(func() *curve {
		return sample(func(x float64) float64 { return x * (1 + math.Erf(x/math.Sqrt2)) / 2 })
	})
	expCurve = sync.OnceValue(func() *curve { return sample(math.Exp) })
)

func gelu(x []float32) {
	c := geluCurve()
	for i, v := range x {
		x[i] = c.at(v)
	}
}

// softmax turns scale times x into weights that sum to one.
func softmax(x []float32, scale float32) {
	top := x[0]
	for _, v := range x {
		if v > top {
			top = v
		}
	}
	exp, sum := expCurve(), float32(0)
	for i, v := range x {
		x[i] = exp.at((v - top) * scale)
		sum += x[i]
	}
	share := 1 / sum
	for i := range x {
		x[i] *= share
	}
}
