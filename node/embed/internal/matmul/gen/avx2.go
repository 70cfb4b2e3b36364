package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// A tile's 16 columns fill two registers.
const halves = 2

// avx2 writes to the file that avo's -out flag names.
func avx2() {
	TEXT("tileAVX2", NOSPLIT, "func(out []float32, stride int, rows, panel []int16, rowScales *[4]float32, scales, bias *[16]float32)")
	finish(accumulate())
	VZEROUPPER()
	RET()
	Generate()
}

// accumulate sums the products, two elements of depth a step.
func accumulate() (sums [tileRows][halves]VecVirtual) {
	row, panel := Load(Param("rows").Base(), GP64()), Load(Param("panel").Base(), GP64())
	rowBytes := Load(Param("rows").Len(), GP64())
	SHRQ(U8(1), rowBytes) // four rows, two bytes an element
	threeRows, end := GP64(), GP64()
	LEAQ(Mem{Base: rowBytes, Index: rowBytes, Scale: 2}, threeRows)
	LEAQ(Mem{Base: row, Index: rowBytes, Scale: 1}, end)
	rows := [tileRows]Mem{
		{Base: row},
		{Base: row, Index: rowBytes, Scale: 1},
		{Base: row, Index: rowBytes, Scale: 2},
		{Base: row, Index: threeRows, Scale: 1},
	}
	for i := range sums {
		for h := range halves {
			sums[i][h] = YMM()
			VPXOR(sums[i][h], sums[i][h], sums[i][h])
		}
	}

	Label("step")
	weights := [halves]VecVirtual{YMM(), YMM()}
	for h, w := range weights {
		VMOVDQU(Mem{Base: panel, Disp: 32 * h}, w)
	}
	for i, at := range rows {
		pair := YMM()
		VPBROADCASTD(at, pair)
		for h, w := range weights {
			product := YMM()
			VPMADDWD(pair, w, product)
			VPADDD(product, sums[i][h], sums[i][h])
		}
	}
	ADDQ(U8(32*halves), panel)
	ADDQ(U8(4), row)
	CMPQ(row, end)
	JB(LabelRef("step"))
	return sums
}

// finish turns the sums back into floats, adds the bias and stores them.
func finish(sums [tileRows][halves]VecVirtual) {
	out, stride := Load(Param("out").Base(), GP64()), Load(Param("stride"), GP64())
	rowScales, scales, bias := Load(Param("rowScales"), GP64()), Load(Param("scales"), GP64()), Load(Param("bias"), GP64())
	for i := range sums {
		rowScale := YMM()
		VBROADCASTSS(Mem{Base: rowScales, Disp: 4 * i}, rowScale)
		for h, sum := range sums[i] {
			VCVTDQ2PS(sum, sum)
			VMULPS(rowScale, sum, sum)
			VMULPS(Mem{Base: scales, Disp: 32 * h}, sum, sum)
			VADDPS(Mem{Base: bias, Disp: 32 * h}, sum, sum)
			VMOVUPS(sum, Mem{Base: out, Disp: 32 * h})
		}
		LEAQ(Mem{Base: out, Index: stride, Scale: 4}, out)
	}
}
