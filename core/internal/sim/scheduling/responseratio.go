package scheduling

import "math/bits"

// responseRatio is HRRN: it runs, to its end, the job with the highest
// (waiting + burst) / burst. Ratios change with time, so a heap cannot order
// them. A tournament over the ranks can, if each match knows when its result
// expires and only those are played again.
type responseRatio struct {
	matches []match // the root is 1; the second half are the leaves, by rank
}

type match struct {
	winner  *task
	expires Time // of this match or of any below it
}

func newResponseRatio(jobs int) *responseRatio {
	return &responseRatio{make([]match, 2<<bits.Len(uint(jobs)))}
}

func (r *responseRatio) admit(t *task)            { r.enter(t.rank, t) }
func (*responseRatio) allowance(*task, Time) Time { return never }
func (*responseRatio) preempts(_, _ *task) bool   { return false }
func (r *responseRatio) release(t *task, _ Time)  { r.admit(t) }

func (r *responseRatio) take(now Time) *task {
	t := r.play(1, now).winner
	r.enter(t.rank, nil)
	return t
}

func (r *responseRatio) enter(rank int, t *task) {
	node := len(r.matches)/2 + rank
	r.matches[node].winner = t
	for ; node > 0; node /= 2 {
		r.matches[node].expires = 0
	}
}

func (r *responseRatio) play(node int, now Time) match {
	m := &r.matches[node]
	if node >= len(r.matches)/2 {
		m.expires = never
	}
	if now < m.expires {
		return *m
	}
	earlier, later := r.play(2*node, now), r.play(2*node+1, now)
	*m = match{earlier.winner, min(earlier.expires, later.expires)}
	if earlier.winner == nil {
		m.winner = later.winner
	} else if later.winner != nil {
		if at := overtakes(later.winner, earlier.winner); at <= now {
			m.winner = later.winner
		} else {
			m.expires = min(m.expires, at)
		}
	}
	return *m
}

// overtakes returns the first time at which the later job has the strictly higher ratio.
func overtakes(later, earlier *task) Time {
	if later.Burst >= earlier.Burst {
		return never
	}
	gain := uint64(earlier.Burst - later.Burst)
	high, low := bits.Mul64(uint64(later.Arrival-earlier.Arrival), uint64(later.Burst))
	if high >= gain {
		return never
	}
	wait, _ := bits.Div64(high, low, gain)
	return later.Arrival + min(Time(wait), MaxClock+MaxInput) + 1
}
