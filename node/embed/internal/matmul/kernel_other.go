//go:build !amd64 && !arm64

package matmul

func bestKernel() kernel { return portable }
