// Package partitions simulates contiguous memory allocation from a list of holes.
package partitions

import (
	"context"
	"slices"

	"oslens.invalid/oslens.git/core/internal/sim/fit"
)

// Placement is where one request went.
type Placement struct {
	Placed    bool
	Hole      int
	Remainder int64 // of that hole, just afterwards
}

// Outcome is the memory after every request was tried.
type Outcome struct {
	Placements []Placement
	Holes      []int64 // under their original indexes, so some may be 0
	Placed     int
}

// Allocate tries the requests in order. What is left of a hole stays in its
// place, and next fit resumes its search there. It fails only with the context's error.
func Allocate(ctx context.Context, holes, requests []int64, rule fit.Rule) (Outcome, error) {
	outcome := Outcome{Placements: make([]Placement, len(requests)), Holes: slices.Clone(holes)}
	rover := 0
	for i, size := range requests {
		if err := ctx.Err(); err != nil {
			return Outcome{}, err
		}
		if hole, found := rule.Choose(outcome.Holes, size, rover); found {
			rover = hole
			outcome.Holes[hole] -= size
			outcome.Placements[i] = Placement{true, hole, outcome.Holes[hole]}
			outcome.Placed++
		}
	}
	return outcome, nil
}
