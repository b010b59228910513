package policy

import (
	"fmt"
	"math"
	"sync"
	"time"
)

// Limiter rations calls.
type Limiter interface {
	// Spend takes one call from the identity's allowance and returns 0, or takes
	// nothing and returns how long to wait.
	Spend(identity string) time.Duration
}

// LimitError is a refusal for calling too often or too much at once.
type LimitError struct {
	Reason     string
	RetryAfter time.Duration
}

func (e *LimitError) Error() string {
	return fmt.Sprintf("rate limit: %s; retry in %d s", e.Reason, e.Seconds())
}

// Seconds is RetryAfter rounded up.
func (e *LimitError) Seconds() int { return int(math.Ceil(e.RetryAfter.Seconds())) }

// inFlight counts running calls by identity, and forgets an identity with none.
type inFlight struct {
	mu    sync.Mutex
	calls map[string]int
}

func (f *inFlight) enter(identity string, most int) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.calls[identity] >= most {
		return false
	}
	f.calls[identity]++
	return true
}

func (f *inFlight) leave(identity string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.calls[identity]--; f.calls[identity] == 0 {
		delete(f.calls, identity)
	}
}
