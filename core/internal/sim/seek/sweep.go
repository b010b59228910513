package seek

import "slices"

// sweep is the elevator family. The head serves what lies ahead; if requests
// remain it may go on to the edge, and then either reverses or returns to the
// far side and sweeps the same way again.
func (q Queue) sweep(route *Route, toEdge, circular bool) {
	sorted := slices.Sorted(slices.Values(q.Requests))
	edge, farEdge := q.Cylinders-1, int64(0)
	if q.Down {
		slices.Reverse(sorted)
		edge, farEdge = farEdge, edge
	}
	passed := 0
	for passed < len(sorted) && sorted[passed] != q.Head && (sorted[passed] > q.Head) == q.Down {
		passed++
	}
	behind := sorted[:passed]
	route.serve(sorted[passed:]...)
	if len(behind) == 0 {
		return
	}
	if toEdge && route.head() != edge {
		route.move(edge)
	}
	if circular {
		landing := behind[0]
		if toEdge {
			landing = farEdge
		}
		route.Return, route.ReturnTo = route.distance(landing), len(route.Path)
		if landing != behind[0] {
			route.move(landing)
		}
	} else {
		slices.Reverse(behind)
	}
	route.serve(behind...)
}
