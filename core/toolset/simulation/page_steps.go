package simulation

import (
	"context"

	"oslens.invalid/oslens.git/core/internal/sim/paging"
	"oslens.invalid/oslens.git/core/tool"
)

type pageStep struct {
	Step    int      `json:"step"`
	Page    int64    `json:"page"`
	Frames  []*int64 `json:"frames" description:"After the step: oldest first for FIFO, else by slot; null is an empty CLOCK slot." more:"Each step's slot, page and evicted say what changed."`
	Action  string   `json:"action" description:"hit or fault."`
	Slot    int      `json:"slot" description:"The slot that holds the page."`
	Evicted *int64   `json:"evicted"`
	UseBits *[]int   `json:"use_bits" description:"CLOCK and SIEVE, by slot." more:"Use fewer frames to see them all."`
	Hand    *int     `json:"hand" description:"CLOCK and SIEVE: the slot examined next."`
	Counts  []int32  `json:"counts,omitempty" description:"LFU: uses since loading, by slot." more:"Use fewer frames to see them all."`
	Target  *float64 `json:"target,omitempty" description:"ARC: the target size of T1."`
}

// replaySteps runs the experiment on a reference string, and keeps the steps that a result has room for.
func (out *pageReplacementResult) replaySteps(ctx context.Context, in pageReplacementInput, experiment paging.Experiment) (paging.Outcome, error) {
	const smallestStep, smallestFrame = 90, 2
	out.Steps = tool.Page[pageStep]{Offset: in.Offset, Total: len(in.ReferenceString)}
	out.noteOverrun("offset", in.Offset, out.Steps.Total)
	room := tool.ResultLimit(ctx)
	experiment.Source = paging.SourceOf(convert(in.ReferenceString, func(page int64) uint64 { return uint64(page) }))
	experiment.Watch = paging.Watch{From: in.Offset, Visit: func(step paging.Step) bool {
		row := newPageStep(step)
		out.Steps.Items = append(out.Steps.Items, row)
		room -= smallestStep + smallestFrame*len(row.Frames)
		return room > 0
	}}
	return experiment.Simulate(ctx)
}

func newPageStep(step paging.Step) pageStep {
	row := pageStep{
		Step: step.Index, Page: int64(step.Page), Action: "fault", Slot: step.Slot, Hand: step.Hand, Counts: step.Counts, Target: step.Target,
		// CLOCK has a use bit for every slot, and shows the empty ones.
		Frames: make([]*int64, max(len(step.Frames), len(step.UseBits))),
	}
	for i, page := range step.Frames {
		row.Frames[i] = new(int64(page))
	}
	if step.Hit {
		row.Action = "hit"
	}
	if step.Evicted != nil {
		row.Evicted = new(int64(*step.Evicted))
	}
	if step.UseBits != nil {
		row.UseBits = new(convert(step.UseBits, func(used bool) int {
			if used {
				return 1
			}
			return 0
		}))
	}
	return row
}
