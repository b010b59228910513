package scheduling

import (
	"cmp"
	"context"
	"errors"
	"math/big"
	"slices"
)

// MaxSlices bounds the dispatches of one schedule.
const MaxSlices = 10_000_000

// Limits that a schedule may run into.
var (
	ErrTooManySlices = errors.New("the schedule has too many slices")
	ErrTooLong       = errors.New("the schedule ends too late")
)

// Job is a piece of work. Its burst is above 0, and a lower priority runs first.
type Job struct {
	Arrival, Burst Time
	Priority       int64
}

// Workload is at least one job, and the settings of the policies.
type Workload struct {
	Jobs          []Job
	Slice         Time   // RR; above 0
	QueueSlices   []Time // MLFQ; top level first, each above 0
	BoostInterval Time   // MLFQ; 0 for none
	SwitchCost    Time   // paid when the CPU passes straight from one job to another
}

// Dispatch is one uninterrupted stay on the CPU.
type Dispatch struct {
	Job           int
	Start, Finish Time
	Level         int // MLFQ; 0 is the top
}

// Observer follows a schedule as it is made.
type Observer struct {
	Offset, Limit int                // the dispatches to keep
	Progress      func(done float64) // from 0 to 1; optional
}

// Times are what one job went through.
type Times struct{ Completion, Turnaround, Waiting, Response Time }

// Schedule is the outcome of one policy.
type Schedule struct {
	Timeline   []Dispatch // those that the Observer asked for
	Dispatches int
	Switches   int
	End, Idle  Time    // idle time is counted from 0
	Jobs       []Times // in input order

	AverageWaiting, AverageTurnaround, AverageResponse *big.Rat
}

// Check refuses, without running it, a schedule that is sure to have too many slices.
func (w Workload) Check(algorithm Algorithm) error {
	slice := w.Slice
	if algorithm == MLFQ {
		slice = min(slices.Max(w.QueueSlices), cmp.Or(w.BoostInterval, never))
	}
	if (algorithm == RR || algorithm == MLFQ) && roundRobinSlices(w.Jobs, slice) > MaxSlices {
		return ErrTooManySlices
	}
	return nil
}

// Simulate schedules the workload. It fails with ErrTooManySlices, ErrTooLong or the context's error.
func (w Workload) Simulate(ctx context.Context, algorithm Algorithm, observer Observer) (Schedule, error) {
	c := cpu{policy: w.newPolicy(algorithm), switchCost: w.SwitchCost, observer: observer, coming: w.tasks()}
	c.Jobs = make([]Times, len(w.Jobs))
	var work float64
	for _, job := range w.Jobs {
		work += float64(job.Burst)
	}
	for turn := 1; c.present > 0 || len(c.coming) > 0; turn++ {
		c.dispatch()
		switch {
		case c.Dispatches > MaxSlices:
			return Schedule{}, ErrTooManySlices
		case c.now > MaxClock:
			return Schedule{}, ErrTooLong
		case turn%(1<<16) != 0:
		case ctx.Err() != nil:
			return Schedule{}, ctx.Err()
		case observer.Progress != nil:
			observer.Progress(float64(c.busy) / work)
		}
	}
	c.End = c.now
	c.AverageWaiting = mean(c.Jobs, func(t Times) Time { return t.Waiting })
	c.AverageTurnaround = mean(c.Jobs, func(t Times) Time { return t.Turnaround })
	c.AverageResponse = mean(c.Jobs, func(t Times) Time { return t.Response })
	return c.Schedule, nil
}

func (w Workload) tasks() []task {
	tasks := make([]task, len(w.Jobs))
	for i, job := range w.Jobs {
		tasks[i] = task{Job: job, index: i, remaining: job.Burst}
	}
	slices.SortFunc(tasks, func(a, b task) int { return cmp.Or(cmp.Compare(a.Arrival, b.Arrival), a.index-b.index) })
	for i := range tasks {
		tasks[i].rank = i
	}
	return tasks
}

// cpu is a schedule being made.
type cpu struct {
	Schedule
	policy     policy
	switchCost Time
	observer   Observer
	now, busy  Time
	coming     []task // not yet arrived, by rank
	present    int    // arrived and unfinished
	loaded     *task  // whose context the CPU holds; nil after idling
}

func (c *cpu) dispatch() {
	if c.present == 0 {
		c.Idle += c.coming[0].Arrival - c.now
		c.now, c.loaded = c.coming[0].Arrival, nil
		c.admitArrived(nil)
	}
	t := c.policy.take(c.now)
	if c.loaded != nil && c.loaded != t {
		c.now += c.switchCost
		c.Switches++
	}
	c.loaded = t
	start := c.now
	c.run(t, start+min(t.remaining, c.policy.allowance(t, start)))
	if c.now > start { // else it was displaced during the context switch
		c.record(t, start)
	}
	if t.remaining > 0 {
		c.policy.release(t, c.now-start)
		return
	}
	c.present--
	times := &c.Jobs[t.index]
	times.Completion, times.Turnaround, times.Waiting = c.now, c.now-t.Arrival, c.now-t.Arrival-t.Burst
}

// run advances to end or to the arrival that preempts t. Jobs that arrive at
// the last instant are admitted too, so they queue ahead of t.
func (c *cpu) run(t *task, end Time) {
	for preempted := c.admitArrived(t); !preempted && c.now < end; preempted = c.admitArrived(t) {
		until := end
		if len(c.coming) > 0 {
			until = min(end, c.coming[0].Arrival)
		}
		t.remaining -= until - c.now
		c.now = until
	}
}

func (c *cpu) admitArrived(running *task) (preempted bool) {
	for ; len(c.coming) > 0 && c.coming[0].Arrival <= c.now; c.coming = c.coming[1:] {
		arrived := &c.coming[0]
		c.policy.admit(arrived)
		c.present++
		preempted = preempted || running != nil && c.policy.preempts(arrived, running)
	}
	return preempted
}

func (c *cpu) record(t *task, start Time) {
	ran := c.now - start
	if t.remaining+ran == t.Burst {
		c.Jobs[t.index].Response = start - t.Arrival
	}
	if c.Dispatches >= c.observer.Offset && len(c.Timeline) < c.observer.Limit {
		c.Timeline = append(c.Timeline, Dispatch{t.index, start, c.now, t.level})
	}
	c.Dispatches++
	c.busy += ran
}
