package sandbox

import (
	"testing"
	"time"
)

func TestTheMeterSlidesOverAnHour(t *testing.T) {
	var m Meter
	for _, c := range []struct {
		minute int64
		want   bool
	}{{0, true}, {30, true}, {30, false}, {60, false}, {61, true}, {62, false}, {91, true}} {
		if got := m.Take(time.Unix(c.minute*60, 0), 2); got != c.want {
			t.Errorf("minute %d: got %v", c.minute, got)
		}
	}
}
