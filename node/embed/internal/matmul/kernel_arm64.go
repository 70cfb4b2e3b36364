package matmul

func bestKernel() kernel { return tileNEON }

//go:noescape
func tileNEON(out []float32, stride int, rows, panel []int16, rowScales *[TileRows]float32, scales, bias *[TileColumns]float32)
