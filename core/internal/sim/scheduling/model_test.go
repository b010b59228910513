package scheduling

import "slices"

// ticker is a naive scheduler: it advances one tick at a time and searches
// plain lists. It shares no code with the engine.
type ticker struct {
	Workload
	algorithm     Algorithm
	now           Time
	queues        [][]int // one, except for MLFQ
	left, used    []Time
	level         []int
	timeline      []Dispatch
	boostIsDue    bool
	higherArrived bool
}

func naiveTimeline(w Workload, algorithm Algorithm) []Dispatch {
	n := len(w.Jobs)
	k := ticker{Workload: w, algorithm: algorithm, queues: make([][]int, len(w.QueueSlices)), used: make([]Time, n), level: make([]int, n)}
	for _, job := range w.Jobs {
		k.left = append(k.left, job.Burst)
	}
	k.arrive(-1)
	for previous := -1; slices.Max(k.left) > 0; {
		job := k.choose()
		if job < 0 {
			k.tick(-1)
		} else {
			k.run(job, previous >= 0 && previous != job)
		}
		previous = job
	}
	return k.timeline
}

func (k *ticker) tick(running int) {
	k.now++
	k.boostIsDue = k.boostIsDue || k.algorithm == MLFQ && k.BoostInterval > 0 && k.now%k.BoostInterval == 0
	k.arrive(running)
}

func (k *ticker) arrive(running int) {
	for i, job := range k.Jobs {
		if job.Arrival != k.now {
			continue
		}
		k.queues[0] = append(k.queues[0], i)
		if running >= 0 {
			k.higherArrived = k.higherArrived || k.algorithm == MLFQ && k.level[running] > 0 ||
				(k.algorithm == SRTF || k.algorithm == PriorityPreemptive) && k.better(i, running)
		}
	}
}

func (k *ticker) better(a, b int) bool {
	x, y := k.Jobs[a], k.Jobs[b]
	switch k.algorithm {
	case SJF, SRTF:
		return k.left[a] < k.left[b]
	case Priority, PriorityPreemptive:
		return x.Priority < y.Priority
	case HRRN:
		return (k.now-x.Arrival+x.Burst)*y.Burst > (k.now-y.Arrival+y.Burst)*x.Burst
	default:
		return false
	}
}

func (k *ticker) choose() int {
	for level := 1; k.boostIsDue && level < len(k.queues); level++ {
		for _, job := range k.queues[level] {
			k.queues[0], k.level[job], k.used[job] = append(k.queues[0], job), 0, 0
		}
		k.queues[level] = nil
	}
	k.boostIsDue, k.higherArrived = false, false
	for level, queue := range k.queues {
		if len(queue) == 0 {
			continue
		}
		if k.algorithm != RR && k.algorithm != MLFQ {
			slices.Sort(queue)
			slices.SortStableFunc(queue, func(a, b int) int { return int(k.Jobs[a].Arrival) - int(k.Jobs[b].Arrival) })
		}
		best := queue[0]
		for _, job := range queue {
			if k.better(job, best) {
				best = job
			}
		}
		k.queues[level] = slices.DeleteFunc(queue, func(job int) bool { return job == best })
		return best
	}
	return -1
}

func (k *ticker) run(job int, switched bool) {
	for paid := Time(0); switched && paid < k.SwitchCost; paid++ {
		k.tick(job)
	}
	start, level := k.now, k.level[job]
	spent := func() bool {
		return k.algorithm == RR && k.used[job] == k.Slice || k.algorithm == MLFQ && k.used[job] == k.QueueSlices[level]
	}
	for k.left[job] > 0 && !spent() && !k.higherArrived && !k.boostIsDue {
		k.left[job]--
		k.used[job]++
		k.tick(job)
	}
	if k.now > start {
		k.timeline = append(k.timeline, Dispatch{job, start, k.now, level})
	}
	switch {
	case k.left[job] == 0:
	case spent():
		if k.algorithm == MLFQ && level+1 < len(k.queues) {
			level++
		}
		k.queues[level], k.level[job], k.used[job] = append(k.queues[level], job), level, 0
	default:
		k.queues[level] = slices.Insert(k.queues[level], 0, job)
	}
}
