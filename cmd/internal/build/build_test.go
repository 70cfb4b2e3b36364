package build

import "testing"

func TestBuildsStandInOneLine(t *testing.T) {
	line := []string{"", "(devel) 5", "(devel) 9", "v0.0.0-20270101000000-0123456789ab 8", "v0.9.0 7", "v0.9.0+dirty 3", "v0.9.0+dirty 4", "v0.10.0 1"}
	for i, a := range line {
		for j, b := range line {
			if got := Parse(a).Newer(Parse(b)); got != (i > j) {
				t.Errorf("%q newer than %q: %v", a, b, got)
			}
		}
	}
	if Parse("v1.0.0 9").Newer(Parse("v1.0.0 1")) {
		t.Error("a second copy of a release would restart the first")
	}
	if Parse(This.String()) != This {
		t.Error("a stamp does not survive the socket:", This)
	}
}
