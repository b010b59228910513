package files

import (
	"context"
	"errors"
	"io/fs"
	"sync/atomic"
)

// A batch is large enough that handing it over costs little, and holds few enough
// directories open that the batches in flight stay within about 100 descriptors.
const (
	batchEntries     = 512
	batchDirectories = 16
	batchesInFlight  = 6
)

// event is one step of a walk.
type event uint8

const (
	sawFile    event = iota // anything but a directory; a worker stats it
	entered                 // a directory, whose events follow until left
	left                    // the directory entered last
	sawEmpty                // a directory below the depth limit, with nothing in it
	sawTooDeep              // a directory below the depth limit
	sawMount                // another file system
	sawHung                 // another file system, which does not answer
	sawDenied               // an entry that could not be read; without a name, the current directory
	sawNothing              // an entry that vanished
	sawTooMany              // a file beyond the limit
)

type step struct {
	event     event
	nameStart int
	nameEnd   int
	in        *sharedDirectory // for sawFile
	node      node
}

// batch is a run of steps. The walker, a worker and the totals own it in turn.
type batch struct {
	steps []step
	names []byte
	held  []*sharedDirectory
	last  bool
	ready chan struct{} // receives once the files are statted
}

func newBatch() *batch {
	return &batch{steps: make([]step, 0, batchEntries), ready: make(chan struct{}, 1)}
}

func (b *batch) name(s *step) entryName { return b.names[s.nameStart:s.nameEnd] }

func (b *batch) full() bool { return len(b.steps) == batchEntries || len(b.held) == batchDirectories }

func (b *batch) append(s step, name entryName) {
	if s.in != nil && (len(b.held) == 0 || b.held[len(b.held)-1] != s.in) {
		s.in.users.Add(1)
		b.held = append(b.held, s.in)
	}
	s.nameStart = len(b.names)
	b.names = append(b.names, name...)
	s.nameEnd = len(b.names)
	b.steps = append(b.steps, s)
}

func (b *batch) statFiles(ctx context.Context) {
	for i := range b.steps {
		s := &b.steps[i]
		if s.event != sawFile || ctx.Err() != nil {
			continue
		}
		if err := s.in.stat(b.name(s), &s.node); err != nil {
			s.event = failure(err)
		}
	}
	b.release()
	b.ready <- struct{}{}
}

func (b *batch) release() {
	for _, dir := range b.held {
		dir.release()
	}
	b.held = b.held[:0]
}

func failure(err error) event {
	if errors.Is(err, fs.ErrNotExist) {
		return sawNothing
	}
	return sawDenied
}

// sharedDirectory is closed by the last of the walker and the batches that use it.
type sharedDirectory struct {
	directory
	users atomic.Int32
}

func share(dir directory) *sharedDirectory {
	shared := &sharedDirectory{directory: dir}
	shared.users.Store(1)
	return shared
}

func (d *sharedDirectory) release() {
	if d.users.Add(-1) == 0 {
		d.close()
	}
}
