package scheduling

// roundRobin gives each job a slice in turn. With an endless slice it is FCFS.
type roundRobin struct {
	slice Time
	ready queue
}

func (r *roundRobin) admit(t *task)              { r.ready.pushBack(t) }
func (r *roundRobin) take(Time) *task            { return r.ready.pop() }
func (r *roundRobin) allowance(*task, Time) Time { return r.slice }
func (*roundRobin) preempts(_, _ *task) bool     { return false }
func (r *roundRobin) release(t *task, _ Time)    { r.ready.pushBack(t) }

// roundRobinSlices counts the slices of a schedule, or stops somewhere past MaxSlices.
func roundRobinSlices(jobs []Job, slice Time) Time {
	var slices Time
	for _, job := range jobs {
		slices += min((job.Burst+slice-1)/slice, MaxSlices+1)
	}
	return slices
}
