// Package bounded makes reads that the kernel may never answer, such as the
// command line of a process whose memory is locked, without waiting for ever.
package bounded

import (
	"context"
	"sync"
	"time"
)

// Reads runs one read at a time for each PID, so a process that is stuck holds
// one thread however often it is asked. The zero value is ready to use.
type Reads[T any] struct {
	mu      sync.Mutex
	running map[int]chan struct{}
}

// Do returns the result of read, or ctx's error if that comes first.
func (r *Reads[T]) Do(ctx context.Context, pid int, read func() (T, error)) (T, error) {
	var none, value T
	done, err := r.claim(ctx, pid)
	if err != nil {
		return none, err
	}
	go func() {
		defer r.release(pid, done)
		value, err = read()
	}()
	select {
	case <-done:
		return value, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

func (r *Reads[T]) claim(ctx context.Context, pid int) (chan struct{}, error) {
	for ctx.Err() == nil {
		r.mu.Lock()
		done, busy := r.running[pid]
		if !busy {
			if r.running == nil {
				r.running = map[int]chan struct{}{}
			}
			done = make(chan struct{})
			r.running[pid] = done
			r.mu.Unlock()
			return done, nil
		}
		r.mu.Unlock()
		select {
		case <-done:
		case <-ctx.Done():
		}
	}
	return nil, ctx.Err()
}

func (r *Reads[T]) release(pid int, done chan struct{}) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.running, pid)
	close(done)
}

const (
	// patience is how long Each waits for one read.
	patience = 500 * time.Millisecond
	// headStart is how long a read has to itself before the next one begins.
	headStart = 5 * time.Millisecond
)

// Each reads every PID, and leaves out those that fail or take too long. Slow
// reads overlap, so many of them cost little more than one.
func (r *Reads[T]) Each(ctx context.Context, pids []int, read func(pid int) (T, error)) map[int]T {
	var (
		values  = make(map[int]T, len(pids))
		mu      sync.Mutex
		pending sync.WaitGroup
	)
	for _, pid := range pids {
		attempt, finish := context.WithTimeout(ctx, patience)
		pending.Go(func() {
			defer finish()
			if value, err := r.Do(attempt, pid, func() (T, error) { return read(pid) }); err == nil {
				mu.Lock()
				defer mu.Unlock()
				values[pid] = value
			}
		})
		select {
		case <-attempt.Done():
		case <-time.After(headStart):
		}
	}
	pending.Wait()
	return values
}
