// Package scheduling simulates one CPU shared among jobs, in exact decimal time.
package scheduling

import "cmp"

// Algorithm names a scheduling policy.
type Algorithm string

// The policies.
const (
	FCFS               Algorithm = "FCFS"
	SJF                Algorithm = "SJF"
	RR                 Algorithm = "RR"
	Priority           Algorithm = "PRIORITY"
	SRTF               Algorithm = "SRTF"
	HRRN               Algorithm = "HRRN"
	PriorityPreemptive Algorithm = "PRIORITY_PREEMPTIVE"
	MLFQ               Algorithm = "MLFQ"
)

// policy holds the jobs that are ready and chooses among them.
type policy interface {
	// admit adds a job that has arrived. Jobs come in order of rank.
	admit(*task)
	// take removes the job to run next.
	take(now Time) *task
	// allowance is how long that job may run from start, which is after any context switch.
	allowance(running *task, start Time) Time
	// preempts reports whether a job that has just arrived displaces the running one.
	preempts(arrived, running *task) bool
	// release takes back a job that ran for some time and is not finished.
	release(t *task, ran Time)
}

// task is a job being scheduled.
type task struct {
	Job
	index     int // in the input
	rank      int // by arrival, then by index: the order that breaks ties
	remaining Time
	level     int   // in MLFQ, when it was last taken
	next      *task // in a queue
}

func (w Workload) newPolicy(algorithm Algorithm) policy {
	byRemaining := func(a, b *task) int { return cmp.Compare(a.remaining, b.remaining) }
	byPriority := func(a, b *task) int { return cmp.Compare(a.Priority, b.Priority) }
	switch algorithm {
	case FCFS:
		return &roundRobin{slice: never}
	case RR:
		return &roundRobin{slice: w.Slice}
	case SJF, SRTF:
		return &ranked{order: byRemaining, preemptive: algorithm == SRTF}
	case Priority, PriorityPreemptive:
		return &ranked{order: byPriority, preemptive: algorithm == PriorityPreemptive}
	case HRRN:
		return newResponseRatio(len(w.Jobs))
	case MLFQ:
		return newFeedback(w.QueueSlices, w.BoostInterval)
	}
	panic("scheduling: unknown algorithm " + algorithm)
}
