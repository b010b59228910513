package mounts

import (
	"context"
	"sync"
	"time"

	"oslens.invalid/oslens.git/core/host"
)

const (
	// patience is how long a mount has to answer.
	patience = time.Second
	// headStart is how long one mount is waited for before the next is asked.
	// Nearly all answer within it, so thousands of mounts need only a few threads.
	headStart = time.Millisecond
)

// Prober asks questions that may never return, such as statfs on a dead NFS
// server. A question that is still open is joined and not asked again, so each
// holds one thread. Answers are not kept. The zero value is ready to use.
type Prober[T any] struct {
	mutex sync.Mutex
	open  map[string]*probe[T]
}

// Answer is the outcome of one question. Err is host.ErrHungMount if none came.
type Answer[T any] struct {
	Value T
	Err   error
}

type probe[T any] struct {
	started time.Time
	done    chan struct{}
	answer  Answer[T]
}

// Ask calls ask(i) for each of keys, which name the questions across calls. It
// fails only when ctx ends.
func (p *Prober[T]) Ask(ctx context.Context, keys []string, ask func(i int) (T, error)) ([]Answer[T], error) {
	probes := make([]*probe[T], len(keys))
	for i, key := range keys {
		probes[i] = p.start(key, func() (T, error) { return ask(i) })
		if probes[i].wait(ctx, headStart); ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	answers := make([]Answer[T], len(keys))
	for i, probe := range probes {
		answers[i].Err = host.ErrHungMount
		if probe.wait(ctx, patience) {
			answers[i] = probe.answer
		}
	}
	return answers, ctx.Err()
}

func (p *Prober[T]) start(key string, ask func() (T, error)) *probe[T] {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if open := p.open[key]; open != nil {
		return open
	}
	if p.open == nil {
		p.open = map[string]*probe[T]{}
	}
	started := &probe[T]{started: time.Now(), done: make(chan struct{})}
	p.open[key] = started
	go func() {
		started.answer.Value, started.answer.Err = ask()
		p.mutex.Lock()
		delete(p.open, key)
		p.mutex.Unlock()
		close(started.done)
	}()
	return started
}

// wait reports whether the answer came before the probe was age old.
func (p *probe[T]) wait(ctx context.Context, age time.Duration) bool {
	if !p.answered() {
		timer := time.NewTimer(age - time.Since(p.started))
		defer timer.Stop()
		select {
		case <-p.done:
		case <-timer.C:
		case <-ctx.Done():
		}
	}
	return p.answered()
}

func (p *probe[T]) answered() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}
