package partitions

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"oslens.invalid/oslens.git/core/internal/sim/fit"
	"oslens.invalid/oslens.git/core/internal/sim/simtest"
)

func TestMain(m *testing.M) {
	simtest.Seed()
	m.Run()
}

func TestEachRuleMatchesItsNaiveModel(t *testing.T) {
	for _, rule := range []fit.Rule{fit.First, fit.Best, fit.Worst, fit.Next} {
		t.Run(string(rule), rapid.MakeCheck(func(t *rapid.T) {
			holes := rapid.SliceOfN(rapid.Int64Range(0, 30), 1, 20).Draw(t, "holes")
			requests := rapid.SliceOfN(rapid.Int64Range(1, 15), 5, 40).Draw(t, "requests")
			got := Allocate(holes, requests, rule)
			last := 0
			for i, size := range requests {
				var fitting []int
				for hole, free := range holes {
					if free >= size {
						fitting = append(fitting, hole)
					}
				}
				score := func(hole int) int {
					return map[fit.Rule]int{fit.Best: int(holes[hole]), fit.Worst: -int(holes[hole]), fit.Next: (hole - last + len(holes)) % len(holes)}[rule]
				}
				var want Placement
				if len(fitting) > 0 {
					last = slices.MinFunc(fitting, func(a, b int) int { return score(a) - score(b) })
					holes[last] -= size
					want = Placement{true, last, holes[last]}
				}
				require.Equal(t, want, got.Placements[i])
			}
			require.Equal(t, holes, got.Holes)
		}))
	}
}

func BenchmarkLargestInput(b *testing.B) {
	const count = 10_000
	holes, requests := make([]int64, count), make([]int64, count)
	for i := range holes {
		// Best fit's worst case: the largest hole becomes the smallest, every time.
		holes[i], requests[i] = int64(count+i), int64(2*count-1-i)
	}
	for _, rule := range []fit.Rule{fit.First, fit.Best, fit.Worst, fit.Next} {
		b.Run(string(rule), func(b *testing.B) {
			for b.Loop() {
				Allocate(holes, requests, rule)
			}
		})
	}
}
