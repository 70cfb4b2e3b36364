package main

import (
	"math"
	"os"
	"testing"

	"kith/sandbox/screen/internal/linear"
)

func TestTheStoredWeightsAreThoseOfTheExamples(t *testing.T) {
	texts, err := load(os.DirFS("examples"))
	if err != nil {
		t.Fatal(err)
	}
	data, err := os.ReadFile("../wording.weights")
	if err != nil {
		t.Fatal(err)
	}
	stored := linear.Decode(data)
	for i, w := range &fit(texts).Features {
		if math.Abs(float64(w-stored.Features[i])) > 0.01 { // processors round differently
			t.Fatalf("weight %d is %v, and stored as %v: run go generate ./sandbox/screen", i, w, stored.Features[i])
		}
	}
}
