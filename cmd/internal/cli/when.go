package cli

import (
	"fmt"
	"time"

	"github.com/araddon/dateparse"
	"github.com/xhit/go-str2duration/v2"
)

// A when is a flag that takes a date, or a duration from now: ahead, or back if past is set.
type when struct {
	at   *time.Time
	past bool
}

func (w when) Type() string   { return "DURATION|DATE" }
func (w when) String() string { return "" }

func (w when) Set(s string) error {
	if d, err := str2duration.ParseDuration(s); err == nil {
		if w.past {
			d = -d
		}
		*w.at = time.Now().Add(d)
		return nil
	}
	if _, err := dateparse.ParseStrict(s); err != nil {
		return fmt.Errorf("not a duration such as 30d or 12h, nor a date that reads only one way, such as %s", time.Now().Format(time.DateOnly))
	}
	at, err := dateparse.ParseLocal(s)
	*w.at = at
	return err
}
