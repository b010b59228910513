package seek

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"oslens.invalid/oslens.git/core/internal/sim/simtest"
)

func TestMain(m *testing.M) {
	simtest.Seed()
	m.Run()
}

func abs(n int64) int64 { return max(n, -n) }

// naivePick serves one request at a time, by a search of the queue.
func naivePick(q Queue, algorithm Algorithm) (order []int64, movement int64) {
	for pending, head := slices.Clone(q.Requests), q.Head; len(pending) > 0; {
		next := pending[0]
		if algorithm == SSTF {
			next = slices.MinFunc(pending, func(a, b int64) int { return int(abs(a-head) - abs(b-head)) })
		}
		at := slices.Index(pending, next)
		pending, order, movement, head = slices.Delete(pending, at, at+1), append(order, next), movement+abs(next-head), next
	}
	return order, movement
}

// naiveSweep moves one cylinder at a time.
func naiveSweep(q Queue, algorithm Algorithm) (order []int64, movement, returned int64) {
	pending, head, step := slices.Clone(q.Requests), q.Head, int64(1)
	if q.Down {
		step = -1
	}
	for {
		for at := slices.Index(pending, head); at >= 0; at = slices.Index(pending, head) {
			pending, order = slices.Delete(pending, at, at+1), append(order, head)
		}
		if len(pending) == 0 {
			return order, movement + returned, returned
		}
		low, high := int64(0), q.Cylinders-1
		if algorithm == LOOK || algorithm == CLOOK {
			low, high = slices.Min(pending), slices.Max(pending)
		}
		switch {
		case step > 0 && head < high, step < 0 && head > low:
			head += step
			movement++
		case algorithm == SCAN || algorithm == LOOK:
			step = -step
		case step > 0:
			head, returned = low, head-low
		default:
			head, returned = high, high-head
		}
	}
}

func TestEachPolicyMatchesItsNaiveModel(t *testing.T) {
	for _, algorithm := range []Algorithm{FCFS, SSTF, SCAN, CSCAN, LOOK, CLOOK} {
		t.Run(string(algorithm), rapid.MakeCheck(func(t *rapid.T) {
			q := Queue{Cylinders: rapid.Int64Range(1, 30).Draw(t, "cylinders"), Down: rapid.Bool().Draw(t, "down")}
			cylinder := rapid.Int64Range(0, q.Cylinders-1)
			q.Head, q.Requests = cylinder.Draw(t, "head"), rapid.SliceOfN(cylinder, 1, 20).Draw(t, "requests")
			var want Route
			if algorithm == FCFS || algorithm == SSTF {
				want.Order, want.Movement = naivePick(q, algorithm)
			} else {
				want.Order, want.Movement, want.Return = naiveSweep(q, algorithm)
			}
			got := q.Serve(algorithm)
			require.Equal(t, want, Route{Order: got.Order, Movement: got.Movement, Return: got.Return})
			require.ElementsMatch(t, q.Requests, got.Order, "every request is served once")
			var travelled int64
			for i := 1; i < len(got.Path); i++ {
				travelled += abs(got.Path[i] - got.Path[i-1])
			}
			require.Equal(t, got.Movement, travelled)
			if got.ReturnTo > 0 {
				require.Equal(t, got.Return, abs(got.Path[got.ReturnTo]-got.Path[got.ReturnTo-1]))
			}
		}))
	}
}
