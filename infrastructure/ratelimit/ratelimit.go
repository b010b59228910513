// Package ratelimit gives each identity a token bucket.
package ratelimit

import (
	"maps"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"oslens.invalid/oslens.git/core/policy"
)

// mostBuckets bounds memory when an OAuth issuer can name any number of agents.
const mostBuckets = 10_000

type limiter struct {
	mu        sync.Mutex
	buckets   map[string]*rate.Limiter
	overflow  *rate.Limiter // shared by identities for which there is no room
	lastSweep time.Time
}

// New returns a limiter whose buckets hold burst calls and refill at perMinute.
func New(perMinute float64, burst int) policy.Limiter {
	return &limiter{buckets: map[string]*rate.Limiter{}, overflow: rate.NewLimiter(rate.Limit(perMinute/60), burst)}
}

func (l *limiter) Spend(identity string) time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := time.Now()
	reservation := l.bucket(identity, now).ReserveN(now, 1)
	wait := reservation.DelayFrom(now)
	if wait > 0 {
		reservation.CancelAt(now)
	}
	return wait
}

func (l *limiter) bucket(identity string, now time.Time) *rate.Limiter {
	if bucket := l.buckets[identity]; bucket != nil {
		return bucket
	}
	if len(l.buckets) >= mostBuckets && now.Sub(l.lastSweep) > time.Second {
		// A full bucket is the same as a new one, so dropping it gives nothing away.
		maps.DeleteFunc(l.buckets, func(_ string, b *rate.Limiter) bool { return b.TokensAt(now) >= float64(b.Burst()) })
		l.lastSweep = now
	}
	if len(l.buckets) >= mostBuckets {
		return l.overflow
	}
	bucket := rate.NewLimiter(l.overflow.Limit(), l.overflow.Burst())
	l.buckets[identity] = bucket
	return bucket
}
