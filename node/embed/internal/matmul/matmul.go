// Package matmul multiplies matrices in 16-bit integers, which takes half the memory
// and half the time of float32. It knows nothing of models.
//
// Every row and column is scaled to one length, just under 2^15. Each element then
// fits an int16, and by Cauchy-Schwarz no partial sum of a dot product leaves an int32.
package matmul

import (
	"math"
	"slices"
)

// The kernel computes one tile of the product at a time.
const (
	TileRows    = 4
	TileColumns = 16
)

// length leaves room for rounding, which adds at most sqrt(depth)/2.
const length = 32000

// Pad rounds n up to a multiple of tile.
func Pad(n, tile int) int { return (n + tile - 1) / tile * tile }

// Rows is the left side of a product. The zero value is ready for Set.
type Rows struct {
	depth  int
	values []int16
	scales []float32
}

// Set takes n rows of depth elements, which start stride apart in x.
func (r *Rows) Set(x []float32, n, depth, stride int) {
	r.depth = Pad(depth, 2)
	r.scales = resize(r.scales, Pad(n, TileRows))
	r.values = resize(r.values, len(r.scales)*r.depth)
	clear(r.scales[n:])
	for i := range n {
		row := r.values[i*r.depth:][:r.depth]
		row[r.depth-1] = 0
		r.scales[i] = quantize(row, x[i*stride:][:depth])
	}
}

// Columns is the right side of a product, with a bias to add to each column.
// The zero value is ready for Reset.
type Columns struct {
	Bias []float32

	depth int
	// One panel per TileColumns columns. In a panel, elements k and k+1 of each column
	// lie side by side, which is how the multiply-add instructions read them.
	values []int16
	scales []float32
	column []int16
}

// Reset makes room for n columns of depth elements, all zero.
func (c *Columns) Reset(n, depth int) {
	n = Pad(n, TileColumns)
	c.depth = Pad(depth, 2)
	c.values = resize(c.values, n*c.depth)
	c.scales, c.Bias, c.column = resize(c.scales, n), resize(c.Bias, n), resize(c.column, c.depth)
	clear(c.scales)
	clear(c.Bias)
	clear(c.column)
}

// Set takes column j.
func (c *Columns) Set(j int, x []float32) {
	c.scales[j] = quantize(c.column, x)
	panel := c.values[j/TileColumns*TileColumns*c.depth+j%TileColumns*2:]
	for k := 0; k < len(c.column)-1; k += 2 {
		*(*[2]int16)(panel[k*TileColumns:]) = [2]int16(c.column[k:])
	}
}

// Mul writes r times c, plus c's bias, to rows of out that start stride apart.
// It writes whole tiles, so out needs room for the padding.
func Mul(out []float32, stride int, r *Rows, c *Columns) { mul(out, stride, r, c, bestKernel()) }

// A kernel fills one tile of out from TileRows rows and one panel.
type kernel func(out []float32, stride int, rows, panel []int16, rowScales *[TileRows]float32, scales, bias *[TileColumns]float32)

func mul(out []float32, stride int, r *Rows, c *Columns, tile kernel) {
	if r.depth != c.depth {
		panic("matmul: rows and columns differ in depth")
	}
	for j := 0; j < len(c.scales); j += TileColumns {
		panel := c.values[j*c.depth:][:TileColumns*c.depth]
		scales, bias := (*[TileColumns]float32)(c.scales[j:]), (*[TileColumns]float32)(c.Bias[j:])
		for i := 0; i < len(r.scales); i += TileRows {
			// The slicing is the assembly's bounds check.
			tile(out[i*stride+j:][:(TileRows-1)*stride+TileColumns], stride,
				r.values[i*r.depth:][:TileRows*r.depth], panel, (*[TileRows]float32)(r.scales[i:]), scales, bias)
		}
	}
}

func portable(out []float32, stride int, rows, panel []int16, rowScales *[TileRows]float32, scales, bias *[TileColumns]float32) {
	depth := len(rows) / TileRows
	for i, rowScale := range rowScales {
		row := rows[i*depth:][:depth]
		for j := 0; j < TileColumns; j += 4 {
			var s0, s1, s2, s3 int32
			for k := 0; k < len(row)-1; k += 2 {
				a, b, w := int32(row[k]), int32(row[k+1]), (*[8]int16)(panel[k*TileColumns+2*j:])
				s0 += a*int32(w[0]) + b*int32(w[1])
				s1 += a*int32(w[2]) + b*int32(w[3])
				s2 += a*int32(w[4]) + b*int32(w[5])
				s3 += a*int32(w[6]) + b*int32(w[7])
			}
			for d, sum := range [...]int32{s0, s1, s2, s3} {
				// The conversion forbids a fused multiply-add, so every kernel gives the same bits.
				out[i*stride+j+d] = float32(float32(sum)*rowScale*scales[j+d]) + bias[j+d]
			}
		}
	}
}

// quantize scales x into q, and returns the factor that undoes it.
func quantize(q []int16, x []float32) float32 {
	var s0, s1, s2, s3 float32
	rest := x
	for ; len(rest) >= 4; rest = rest[4:] {
		s0 += rest[0] * rest[0]
		s1 += rest[1] * rest[1]
		s2 += rest[2] * rest[2]
		s3 += rest[3] * rest[3]
	}
	for _, v := range rest {
		s0 += v * v
	}
	norm := float32(math.Sqrt(float64(s0+s1+s2+s3) + 1e-30))
	scale := length / norm
	// Adding 1.5 * 2^23 leaves the rounded integer in the float's low bits.
	const shift = 3 << 22
	q = q[:len(x)]
	for i, v := range x {
		q[i] = int16(math.Float32bits(v*scale + shift))
	}
	return norm / length
}

func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
