package scheduling

import (
	"cmp"
	"container/heap"
)

// ranked runs the job that comes first in some order: the shortest for SJF and
// SRTF, the most urgent for the priority policies. A tie never preempts.
type ranked struct {
	order      func(a, b *task) int
	preemptive bool
	ready      []*task
}

func (r *ranked) admit(t *task)            { heap.Push(r, t) }
func (r *ranked) take(Time) *task          { return heap.Pop(r).(*task) }
func (*ranked) allowance(*task, Time) Time { return never }
func (r *ranked) release(t *task, _ Time)  { heap.Push(r, t) }

func (r *ranked) preempts(arrived, running *task) bool {
	return r.preemptive && r.order(arrived, running) < 0
}

func (r *ranked) Len() int      { return len(r.ready) }
func (r *ranked) Swap(i, j int) { r.ready[i], r.ready[j] = r.ready[j], r.ready[i] }
func (r *ranked) Push(t any)    { r.ready = append(r.ready, t.(*task)) }

func (r *ranked) Less(i, j int) bool {
	a, b := r.ready[i], r.ready[j]
	return cmp.Or(r.order(a, b), a.rank-b.rank) < 0
}

func (r *ranked) Pop() any {
	last := r.ready[len(r.ready)-1]
	r.ready = r.ready[:len(r.ready)-1]
	return last
}
