package recall

// offsets are the turns that count as neighbours.
var offsets = [...]int32{-2, -1, 1, 2}

const previous, next = 1, 2 // in offsets

// What each neighbour lends, of its words and of its meaning. A question
// lends more to the turn that answers it.
var (
	lendsWords   = [len(offsets)]float32{0.25, 0.3, 0.25, 0.15}
	lendsMeaning = [len(offsets)]float32{0.04, 0.15, 0.23, 0.04}
)

const (
	questionLends = 0.35
	wordsLent     = 0.77
	threadLends   = 0.23
)

// nominateNeighbours adds the turns around each candidate, since an answer
// often shares no word with the question, and links them. It comes last.
func (s *search) nominateNeighbours() {
	for _, c := range s.candidates {
		if c.thread == 0 {
			continue
		}
		for _, offset := range offsets {
			if doc, ok := s.x.turn(c.doc, offset); ok && s.sees(doc) {
				s.nominate(doc)
			}
		}
	}
	for i := range s.candidates {
		c := &s.candidates[i]
		if c.thread == 0 {
			continue
		}
		for n, offset := range offsets {
			if doc, ok := s.x.turn(c.doc, offset); ok {
				if j, ok := s.byDoc[doc]; ok {
					c.near[n] = &s.candidates[j]
				}
			}
		}
	}
}

// turn finds the doc that is offset turns from another.
func (x *Index) turn(from uint32, offset int32) (uint32, bool) {
	want := x.docs[from].place(offset)
	// Turns are mostly added in order, and the map is slow to reach.
	if doc := from + uint32(offset); doc < uint32(len(x.docs)) && x.docs[doc].place(0) == want {
		return doc, true
	}
	doc, ok := x.places[want]
	return doc, ok
}

// neighbours counts the words around a turn as if they stood in it, faintly,
// so that a word which it lacks is worth more than one which it has.
func (s *search) neighbours(c *candidate, _ float32) (sum float32) {
	if c.thread == 0 {
		return 0
	}
	words, meaning := lendsWords, lendsMeaning
	if before := c.near[previous]; before != nil && before.traits&asks != 0 {
		words[previous] += questionLends
		meaning[previous] += questionLends
	}
	for t, own := range c.match {
		count := own
		for n, other := range c.near {
			if other != nil {
				count += words[n] * other.match[t]
			}
		}
		if count > own {
			sum += wordsLent * s.terms[t].weight * (saturate(count) - saturate(own))
		}
	}
	for n, other := range c.near {
		if other != nil {
			sum += meaning[n] * other.meaning
		}
	}
	return sum
}

// A topic is the best that a thread's candidates match.
type topic struct {
	match   []float32
	meaning float32
}

func (s *search) matchThreads() {
	topics := map[uint64]*topic{}
	for i := range s.candidates {
		c := &s.candidates[i]
		if c.thread == 0 {
			continue
		}
		if c.topic = topics[c.thread]; c.topic == nil {
			c.topic = &topic{match: make([]float32, len(s.terms))}
			topics[c.thread] = c.topic
		}
		c.topic.meaning = max(c.topic.meaning, c.meaning)
		for t, count := range c.match {
			c.topic.match[t] = max(c.topic.match[t], count)
		}
	}
}

// thread gives a turn some of what it lacks and the rest of its thread has.
func (s *search) thread(c *candidate, _ float32) float32 {
	if c.topic == nil {
		return 0
	}
	sum := c.topic.meaning - c.meaning
	for t, best := range c.topic.match {
		if best > c.match[t] {
			sum += s.terms[t].weight * (saturate(best) - saturate(c.match[t]))
		}
	}
	return threadLends * sum
}
