// Command gen writes the assembly forms of matmul's kernel. It is a module of its own, so
// that avo is no dependency of kith.
package main

import (
	"log"
	"os"
)

const tileRows = 4

func main() {
	avx2()
	if err := os.WriteFile("../tile_arm64.s", neon(), 0o644); err != nil {
		log.Fatal(err)
	}
}
