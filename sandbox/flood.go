package sandbox

import (
	"slices"
	"time"
)

// DefaultRate is how many of a trusted author's items the rule admits in an hour.
const DefaultRate = 200

// A Meter counts one author's admissions by rule, for each minute of the last
// hour. It runs on this device's clock, since an author can date items freely.
type Meter []Minute

// A Minute is a count, and its time in minutes since the Unix epoch.
type Minute struct {
	_     struct{} `cbor:",toarray"`
	At    int64
	Count int
}

// Take counts one more admission, unless that would exceed the hourly rate.
func (m *Meter) Take(now time.Time, rate int) bool {
	minute := now.Unix() / 60
	*m = slices.DeleteFunc(*m, func(b Minute) bool { return b.At < minute-60 || b.At > minute+60 })
	for _, b := range *m {
		rate -= b.Count
	}
	if rate <= 0 {
		return false
	}
	if len(*m) == 0 || (*m)[len(*m)-1].At != minute {
		*m = append(*m, Minute{At: minute})
	}
	(*m)[len(*m)-1].Count++
	return true
}
