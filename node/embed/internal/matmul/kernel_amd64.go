package matmul

import "golang.org/x/sys/cpu"

//go:generate go run -C gen . -out ../tile_amd64.s

func bestKernel() kernel {
	if cpu.X86.HasAVX2 {
		return tileAVX2
	}
	return portable
}

//go:noescape
func tileAVX2(out []float32, stride int, rows, panel []int16, rowScales *[TileRows]float32, scales, bias *[TileColumns]float32)
