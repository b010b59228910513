// Package fit chooses the hole that serves a request, in memory or on a disk.
package fit

// Rule names a way of choosing.
type Rule string

// The rules. Among equal holes each takes the lowest.
const (
	First Rule = "first"
	Best  Rule = "best"
	Worst Rule = "worst"
	Next  Rule = "next"
)

// Choose returns the index of the hole to take need from, if any is large
// enough. Next searches from the hole at rover and wraps around.
func (r Rule) Choose(holes []int64, need int64, rover int) (index int, found bool) {
	if r != Next {
		rover = 0
	}
	for offset := range holes {
		i := rover + offset
		if i >= len(holes) {
			i -= len(holes)
		}
		switch size := holes[i]; {
		case size < need:
		case r == First || r == Next:
			return i, true
		case !found, r == Best && size < holes[index], r == Worst && size > holes[index]:
			index, found = i, true
		}
	}
	return index, found
}

// Space sums up a set of holes.
type Space struct{ Free, Largest int64 }

// Measure sums up holes.
func Measure(holes []int64) Space {
	var space Space
	for _, size := range holes {
		space = Space{space.Free + size, max(space.Largest, size)}
	}
	return space
}

// Fragmentation is the share of the free space that lies outside the largest hole.
func (s Space) Fragmentation() float64 {
	if s.Free == 0 {
		return 0
	}
	return float64(s.Free-s.Largest) / float64(s.Free)
}
