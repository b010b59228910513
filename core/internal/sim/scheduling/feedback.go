package scheduling

// feedback is the multilevel feedback queue. Jobs start on top and drop a level
// on using a whole slice; the bottom level is round robin.
type feedback struct {
	levels              []level
	interval, nextBoost Time
	used                Time // of the running job's slice, before this dispatch
}

type level struct {
	queue
	slice Time
	used  Time // of the front job's slice: only that job can have been preempted
}

func newFeedback(slices []Time, boostInterval Time) *feedback {
	f := &feedback{levels: make([]level, len(slices)), interval: boostInterval, nextBoost: never}
	for i, slice := range slices {
		f.levels[i].slice = slice
	}
	if boostInterval > 0 {
		f.nextBoost = boostInterval
	}
	return f
}

func (f *feedback) admit(t *task) { f.levels[0].pushBack(t) }

func (f *feedback) take(now Time) *task {
	if now >= f.nextBoost {
		f.nextBoost = (now/f.interval + 1) * f.interval
		for i := 1; i < len(f.levels); i++ {
			f.levels[0].absorb(&f.levels[i].queue)
			f.levels[i].used = 0
		}
	}
	highest := 0
	for f.levels[highest].front == nil {
		highest++
	}
	from := &f.levels[highest]
	t := from.pop()
	t.level, f.used, from.used = highest, from.used, 0
	return t
}

// allowance ends at the next boost, which interrupts the running job as a preemption does.
func (f *feedback) allowance(running *task, start Time) Time {
	return min(f.levels[running.level].slice-f.used, f.nextBoost-min(start, f.nextBoost))
}

func (*feedback) preempts(_, running *task) bool { return running.level > 0 }

func (f *feedback) release(t *task, ran Time) {
	if own := &f.levels[t.level]; f.used+ran < own.slice {
		own.used = f.used + ran
		own.pushFront(t)
		return
	}
	f.levels[min(t.level+1, len(f.levels)-1)].pushBack(t)
}
