package paging

import "slices"

// sieve is CLOCK over a queue: survivors keep their place, and a new page joins
// the newest end with its bit clear instead of taking the victim's place.
type sieve struct {
	queue   lists
	visited []bool
	hand    int32 // at the anchor, the next sweep starts from the oldest page
}

func newSieve() *sieve { return &sieve{queue: newLists(1), hand: onlyList} }

func (s *sieve) hit(slot int32) { s.visited[slot] = true }

func (s *sieve) evict(pageID) int32 {
	for {
		slot := s.candidate()
		s.hand = s.queue.at(slot).newer
		if !s.visited[slot] {
			s.queue.remove(slot)
			return slot
		}
		s.visited[slot] = false
	}
}

func (s *sieve) candidate() int32 {
	if s.hand == onlyList {
		return s.queue.oldest(onlyList)
	}
	return s.hand
}

func (s *sieve) load(slot int32, _ pageID) {
	s.visited = extended(s.visited, slot+1)
	s.queue.admit(slot)
	s.queue.push(onlyList, slot)
}

func (s *sieve) annotate(step *Step) {
	step.UseBits, step.Hand = slices.Clone(s.visited), new(int(s.candidate()))
}
