package banker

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

const resources = 3

func vector(t *rapid.T, most int64) Vector {
	return rapid.SliceOfN(rapid.Int64Range(0, most), resources, resources).Draw(t, "vector")
}

func state(t *rapid.T) State {
	s := State{Available: vector(t, 5)}
	for range rapid.IntRange(1, 5).Draw(t, "processes") {
		held, claim := vector(t, 3), vector(t, 4)
		for r := range claim {
			claim[r] += held[r]
		}
		s.Allocation, s.Maximum = append(s.Allocation, held), append(s.Maximum, claim)
	}
	return s
}

// replays reports whether each process in turn can be given its whole claim.
func replays(s State, sequence []int) bool {
	for r := range resources {
		free := s.Available[r]
		for _, process := range sequence {
			if free += s.Allocation[process][r]; free < s.Maximum[process][r] {
				return false
			}
		}
	}
	return true
}

// anyOrderIsSafe tries every order that starts with the given one.
func anyOrderIsSafe(s State, start ...int) bool {
	for process := range s.Maximum {
		if !slices.Contains(start, process) && anyOrderIsSafe(s, append(slices.Clone(start), process)...) {
			return true
		}
	}
	return len(start) == len(s.Maximum) && replays(s, start)
}

func TestSafetyAgreesWithTryingEveryOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := state(t)
		safety := s.Check()
		require.Equal(t, anyOrderIsSafe(s), safety.Safe())
		if safety.Safe() {
			require.Len(t, slices.Compact(slices.Sorted(slices.Values(safety.Sequence()))), len(s.Maximum))
			require.True(t, replays(s, safety.Sequence()))
		}
	})
}

func TestARequestIsGrantedOnlyIfTheStateStaysSafe(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, asked := state(t), vector(t, 2)
		before := s.Need()
		got := s.Request(0, asked).Verdict
		require.Equal(t, before, s.Need(), "a request changes nothing")
		want := Granted
		for r, units := range asked {
			s.Available[r] -= units
			if s.Allocation[0][r] += units; s.Allocation[0][r] > s.Maximum[0][r] {
				want = ExceedsClaim
			} else if s.Available[r] < 0 {
				want = min(want, MustWait)
			}
		}
		if want == Granted && !anyOrderIsSafe(s) {
			want = Unsafe
		}
		require.Equal(t, want, got)
	})
}
