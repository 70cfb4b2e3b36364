package matmul

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestKernelsAgreeWithEachOtherAndWithFloats(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	fills := map[string]func(i int) float32{
		"normal":   func(int) float32 { return float32(rng.NormFloat64()) },
		"parallel": func(int) float32 { return -7 }, // the largest sum there can be
		"zero":     func(int) float32 { return 0 },
		"outliers": func(i int) float32 { return float32(rng.NormFloat64() * math.Pow(10, float64(i%7-4))) },
	}
	// Shared between cases, as the encoder shares them: nothing stale may leak into a product.
	var rows Rows
	var columns Columns
	for name, fill := range fills {
		for _, size := range [][3]int{{9, 40, 1536}, {1, 1, 1}, {4, 16, 2}, {5, 17, 33}, {13, 32, 13}} {
			n, m, depth := size[0], size[1], size[2]
			a, b := make([]float32, n*depth), make([]float32, m*depth)
			for _, x := range [][]float32{a, b} {
				for i := range x {
					x[i] = fill(i)
				}
			}
			rows.Set(a, n, depth, depth)
			columns.Reset(m, depth)
			for j := range m {
				columns.Set(j, b[j*depth:][:depth])
				columns.Bias[j] = float32(j)
			}
			stride := Pad(m, TileColumns) + 3
			got, want := make([]float32, Pad(n, TileRows)*stride), make([]float32, Pad(n, TileRows)*stride)
			Mul(got, stride, &rows, &columns)
			mul(want, stride, &rows, &columns, portable)
			if !slices.Equal(got, want) {
				t.Fatalf("%s %v: this processor's kernel differs from the portable one", name, size)
			}
			for i := range n {
				for j := range m {
					x, y := a[i*depth:][:depth], b[j*depth:][:depth]
					exact := dot(x, y) + float64(j)
					if off := math.Abs(float64(got[i*stride+j]) - exact); !(off <= 2e-3*math.Sqrt(dot(x, x)*dot(y, y))+1e-5) {
						t.Fatalf("%s %v: [%d,%d] = %v, want %v", name, size, i, j, got[i*stride+j], exact)
					}
				}
			}
		}
	}
}

func dot(x, y []float32) (sum float64) {
	for i := range x {
		sum += float64(x[i]) * float64(y[i])
	}
	return sum
}
