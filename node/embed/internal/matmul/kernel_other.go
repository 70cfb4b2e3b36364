//go:build !amd64

package matmul

func bestKernel() kernel { return portable }
