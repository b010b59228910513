package seek

import (
	"cmp"
	"slices"
)

// nearestFirst is SSTF. The served requests are always a range of the sorted
// ones, so the nearest is at one of its ends. Of two equally near, the one that
// was queued first wins.
func (q Queue) nearestFirst(route *Route) {
	queuedAt := make(map[int64]int, len(q.Requests))
	for i, cylinder := range slices.Backward(q.Requests) {
		queuedAt[cylinder] = i
	}
	nearer := func(a, b int64) bool {
		return cmp.Or(cmp.Compare(route.distance(a), route.distance(b)), queuedAt[a]-queuedAt[b]) < 0
	}
	sorted := slices.Sorted(slices.Values(q.Requests))
	above, _ := slices.BinarySearch(sorted, q.Head)
	for below := above - 1; below >= 0 || above < len(sorted); {
		if above == len(sorted) || below >= 0 && nearer(sorted[below], sorted[above]) {
			route.serve(sorted[below])
			below--
		} else {
			route.serve(sorted[above])
			above++
		}
	}
}
