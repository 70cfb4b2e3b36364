package recall

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// A period is a time that the query names, in Unix seconds.
type period struct{ from, to int64 }

const (
	day        = 24 * 60 * 60
	maxPeriods = 64
)

// nearness is 1 within a named period and falls to 0 outside it: slowly
// afterwards, since things are told after they happen.
func (s *search) nearness(at int64) (best float32) {
	const before, after = 2 * day, 14 * day
	for _, p := range s.periods {
		switch {
		case at <= p.from-before || at >= p.to+after || at == 0:
		case at < p.from:
			best = max(best, 1-float32(p.from-at)/before)
		case at < p.to:
			return 1
		default:
			left := 1 - float32(at-p.to)/after
			best = max(best, 0.8*left*left)
		}
	}
	return best
}

func (s *search) date(c *candidate, score float32) float32 {
	return datedShare(score, s.nearness(c.at))
}

func datedShare(score, nearness float32) float32 { return nearness * (score + 0.2) }

type span struct{ years, months, days int }

var oneDay, oneWeek, oneMonth, oneYear = span{days: 1}, span{days: 7}, span{months: 1}, span{years: 1}

// after moves t by n spans.
func (s span) after(t time.Time, n int) time.Time {
	return t.AddDate(n*s.years, n*s.months, n*s.days)
}

func (s span) from(t time.Time) period { return period{t.Unix(), s.after(t, 1).Unix()} }

// dateLayouts are the spellings of a date, longest first. "Jan" stands for
// the full name too. An ambiguous date such as 3/4/2026 names both days.
var dateLayouts = [...]struct {
	layout string
	span   span
	bare   bool // it could be another word or number, so it needs a word such as "in"
}{
	{"2 Jan 2006", oneDay, false}, {"Jan 2 2006", oneDay, false},
	{"Jan 2006", oneMonth, false}, {"2 Jan", oneDay, false}, {"Jan 2", oneDay, false},
	{"2006-1-2", oneDay, false}, {"2006/1/2", oneDay, false}, {"2.1.2006", oneDay, false},
	{"2/1/2006", oneDay, false}, {"1/2/2006", oneDay, false}, {"2006-01", oneMonth, false},
	{"Jan", oneMonth, true}, {"2006", oneYear, true},
}

var beforeDate = wordSet(`in during since from until before after around between and last this early mid late
	beginning start end half week spring summer autumn fall winter`)

// findPeriods returns the times that text names, and the words that name them.
// A date with no year names that day in each of years.
func findPeriods(text string, now time.Time, years []int) (periods []period, said string) {
	var words, typed []string
	for word := range strings.FieldsSeq(text) {
		if w := dateWord(word); w != "of" && w != "" {
			words, typed = append(words, w), append(typed, word)
		}
	}
	for i := 0; i < len(words) && len(periods) < maxPeriods; i++ {
		found, n := absoluteDate(words[i:], i > 0 && beforeDate()[words[i-1]], now.Location(), years)
		if n == 0 && !now.IsZero() {
			found, n = relativeDate(words[i:], now)
		}
		if n > 0 {
			periods, said = append(periods, found...), said+" "+strings.Join(typed[i:i+n], " ")
			i += n - 1
		}
	}
	return periods, said
}

// dateWord strips a word of punctuation, 3rd to 3 and June to jun.
func dateWord(word string) string {
	word = strings.TrimSuffix(strings.Trim(strings.ToLower(word), `.,;:!?()"'`), "'s")
	if word != "" && isDigit(word[0]) && len(word) <= 4 {
		return strings.TrimRight(word, "stndrh")
	}
	for m := time.January; m <= time.December; m++ {
		if strings.EqualFold(word, m.String()) || word == "sept" {
			return word[:3]
		}
	}
	return word
}

func absoluteDate(words []string, introduced bool, zone *time.Location, years []int) (found []period, used int) {
	if !isDigit(words[0][0]) && len(words[0]) != 3 {
		return nil, 0
	}
	for _, l := range dateLayouts {
		n := strings.Count(l.layout, " ") + 1
		if n > len(words) || n < used || l.bare && !introduced {
			continue
		}
		t, err := time.ParseInLocation(l.layout, strings.Join(words[:n], " "), zone)
		switch {
		case err != nil:
		case t.Year() == 0:
			used = n
			for _, year := range years {
				found = append(found, l.span.from(time.Date(year, t.Month(), t.Day(), 0, 0, 0, 0, zone)))
			}
		case isYear(strconv.Itoa(t.Year())):
			found, used = append(found, l.span.from(t)), n
		}
	}
	return found, used
}

// relativeDate reads "yesterday", "last week", "on Monday" and "3 days ago".
func relativeDate(words []string, now time.Time) (found []period, used int) {
	today := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, now.Location())
	back := func(unit string, n, used int) ([]period, int) {
		var length span
		start := today
		switch unit {
		case "day":
			length = oneDay
		case "week":
			length, start = oneWeek, today.AddDate(0, 0, -(int(today.Weekday())+6)%7)
		case "month":
			length, start = oneMonth, today.AddDate(0, 0, 1-today.Day())
		case "year":
			length, start = oneYear, today.AddDate(0, 0, 1-today.YearDay())
		default:
			return nil, 0
		}
		return []period{length.from(length.after(start, -n))}, used
	}
	switch first := words[0]; {
	case first == "today":
		return back("day", 0, 1)
	case first == "yesterday":
		return back("day", 1, 1)
	case len(words) > 2 && words[2] == "ago":
		n, err := strconv.Atoi(first)
		if err != nil {
			n = 1 + slices.Index(strings.Fields("one two three four five six seven eight nine ten"), first)
		}
		return back(strings.TrimSuffix(words[1], "s"), max(n, 1), 3)
	case len(words) > 1 && (first == "last" || first == "on" || first == "this"):
		for n := 1; n <= 7; n++ {
			if strings.EqualFold(words[1], today.AddDate(0, 0, -n).Weekday().String()) {
				return back("day", n, 2)
			}
		}
		switch first {
		case "last":
			return back(words[1], 1, 2)
		case "this":
			return back(words[1], 0, 2)
		}
	}
	return nil, 0
}
