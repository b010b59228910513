package fit

import (
	"cmp"
	"math/bits"
	"slices"
)

// Index serves many requests from one list of holes. It chooses as
// [Rule.Choose] does, but in O(log n) comparisons and without looking at every hole.
type Index struct {
	rule    Rule
	largest []int64 // a tournament: the root is 1, and the second half are the holes
	holes   []int64 // a view of those leaves
	bySize  []int   // for best fit: the holes, smallest and then lowest first
	rover   int     // for next fit: the hole last taken from
}

// NewIndex copies the holes.
func NewIndex(rule Rule, holes []int64) *Index {
	leaves := 1 << bits.Len(uint(len(holes)))
	x := &Index{rule: rule, largest: make([]int64, 2*leaves)}
	x.holes = x.largest[leaves:][:len(holes)]
	copy(x.holes, holes)
	for node := leaves - 1; node > 0; node-- {
		x.replay(node)
	}
	if rule == Best {
		for hole := range holes {
			x.bySize = append(x.bySize, hole)
		}
		slices.SortFunc(x.bySize, x.smallerFirst)
	}
	return x
}

// Holes returns a live view of what is left of each hole, under its original index.
func (x *Index) Holes() []int64 { return x.holes }

// Take cuts need, which is above 0, from the hole that the rule chooses.
func (x *Index) Take(need int64) (hole int, found bool) {
	if x.largest[1] < need {
		return 0, false
	}
	switch x.rule {
	case Best:
		hole = x.takeSmallest(need)
	case Worst:
		hole = x.firstFrom(0, x.largest[1])
		x.shrink(hole, need)
	default:
		hole = x.firstFrom(x.rover, need)
		x.shrink(hole, need)
	}
	if x.rule == Next {
		x.rover = hole
	}
	return hole, true
}

// firstFrom finds the first hole of at least size, from start and wrapping around. There must be one.
func (x *Index) firstFrom(start int, size int64) int {
	leaves := len(x.largest) / 2
	node := leaves + start
	for x.largest[node] < size {
		// The largest subtree that begins just right of this one; past the end, the root.
		node++
		node >>= bits.TrailingZeros(uint(node))
	}
	for node < leaves {
		if node *= 2; x.largest[node] < size {
			node++
		}
	}
	return node - leaves
}

func (x *Index) takeSmallest(need int64) int {
	from, _ := slices.BinarySearchFunc(x.bySize, need, func(hole int, need int64) int { return cmp.Compare(x.holes[hole], need) })
	hole := x.bySize[from]
	x.shrink(hole, need)
	// One block move, of at most 80 KB at the tool's limit, spares a balanced tree.
	to, _ := slices.BinarySearchFunc(x.bySize[:from], hole, x.smallerFirst)
	copy(x.bySize[to+1:], x.bySize[to:from])
	x.bySize[to] = hole
	return hole
}

func (x *Index) shrink(hole int, by int64) {
	x.holes[hole] -= by
	for node := (len(x.largest)/2 + hole) / 2; node > 0; node /= 2 {
		x.replay(node)
	}
}

func (x *Index) replay(node int) { x.largest[node] = max(x.largest[2*node], x.largest[2*node+1]) }

func (x *Index) smallerFirst(a, b int) int { return cmp.Or(cmp.Compare(x.holes[a], x.holes[b]), a-b) }
