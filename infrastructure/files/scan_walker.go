package files

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"oslens.invalid/oslens.git/core/host"
	"oslens.invalid/oslens.git/infrastructure/internal/mounts"
)

// maxPending is about how many subdirectories of one directory wait their turn.
const maxPending = 512

// walker lists a tree: in each directory the files first, then the subdirectories.
type walker struct {
	ctx       context.Context
	request   host.ScanRequest
	crossings *mounts.Prober[bool]

	toStat, toAdd, spare chan *batch

	batch   *batch
	buffer  []byte
	files   int64
	stopped bool
}

func newWalker(ctx context.Context, request host.ScanRequest, crossings *mounts.Prober[bool], workers int) *walker {
	batches := max(batchesInFlight, workers+2)
	w := &walker{
		ctx: ctx, request: request, crossings: crossings, batch: newBatch(), buffer: make([]byte, listingBytes),
		// Each channel has room for every batch, so only taking a spare one waits.
		toStat: make(chan *batch, batches), toAdd: make(chan *batch, batches), spare: make(chan *batch, batches),
	}
	for range batches - 1 {
		w.spare <- newBatch()
	}
	return w
}

func (w *walker) run(top directory, n node) {
	defer close(w.toStat)
	w.walk(top, nameOf("."), n, 0)
	if w.batch != nil {
		w.batch.last = true
		w.send()
	}
}

func (w *walker) send() {
	w.toStat <- w.batch
	w.toAdd <- w.batch
	w.batch = nil
}

func (w *walker) recycle(b *batch) {
	b.steps, b.names = b.steps[:0], b.names[:0]
	w.spare <- b
}

func (w *walker) emit(s step, name entryName) {
	if w.batch == nil {
		return
	}
	if w.batch.append(s, name); !w.batch.full() {
		return
	}
	w.send()
	select {
	case w.batch = <-w.spare:
	case <-w.ctx.Done():
		w.stopped = true
	}
}

func (w *walker) done() bool { return w.stopped || w.ctx.Err() != nil }

// walk lists a directory and what is below it, and closes it.
func (w *walker) walk(opened directory, name entryName, n node, depth int) {
	w.emit(step{event: entered, node: n}, name)
	defer w.emit(step{event: left}, nil)
	dir := share(opened)
	for more := true; more && !w.done(); {
		var pending []string
		pending, more = w.listFiles(dir)
		for i, subdirectory := range pending {
			if w.done() {
				break
			}
			name := nameOf(subdirectory)
			child, childNode, enter := w.open(dir.directory, name, n.id.Device, depth+1)
			if !enter {
				continue
			}
			if !more && i == len(pending)-1 {
				// Letting go first keeps a long chain of directories from holding a descriptor each.
				dir.release()
				w.walk(child, name, childNode, depth+1)
				return
			}
			w.walk(child, name, childNode, depth+1)
		}
	}
	dir.release()
}

// listFiles emits files until the directory ends or enough subdirectories wait.
func (w *walker) listFiles(dir *sharedDirectory) (subdirectories []string, more bool) {
	visit := func(name entryName, listed kind) {
		if listed == unknownKind {
			var n node
			if dir.glance(name, &n) == nil {
				listed = n.kind
			}
		}
		switch {
		case w.stopped:
		case listed == directoryKind:
			subdirectories = append(subdirectories, name.String())
		case listed == regularKind && w.files == w.request.MaxFiles:
			w.emit(step{event: sawTooMany}, nil)
			w.stopped = true
		default:
			if listed == regularKind {
				w.files++
			}
			w.emit(step{event: sawFile, in: dir}, name)
		}
	}
	for more = true; more && len(subdirectories) < maxPending && !w.done(); {
		var err error
		if more, err = dir.list(w.buffer, visit); err != nil {
			w.emit(step{event: failure(err)}, nil)
		}
	}
	slices.Sort(subdirectories)
	return subdirectories, more
}

// open opens a subdirectory that is to be entered, or emits why it is not.
func (w *walker) open(parent directory, name entryName, device uint64, depth int) (dir directory, n node, enter bool) {
	skip := func(why event, n node) (directory, node, bool) {
		w.emit(step{event: why, node: n}, name)
		return directory{}, node{}, false
	}
	if err := parent.glance(name, &n); err != nil {
		return skip(failure(err), node{})
	}
	if n.kind != directoryKind { // replaced since it was listed
		return skip(sawNothing, node{})
	}
	if n.id.Device != device {
		if why := w.cross(parent, name.String(), n.id.Device); why != entered {
			return skip(why, node{})
		}
	}
	dir, err := parent.subdirectory(name.String())
	switch {
	case err != nil:
		return skip(failure(err), n)
	case depth > w.request.MaxDepth:
		defer dir.close()
		if w.isEmpty(dir) {
			return skip(sawEmpty, n)
		}
		return skip(sawTooDeep, n)
	}
	return dir, n, true
}

// cross returns entered if the scan is to go on into another file system.
func (w *walker) cross(parent directory, name string, device uint64) event {
	if !w.request.CrossMounts {
		return sawMount
	}
	answers, err := w.crossings.Ask(w.ctx, []string{strconv.FormatUint(device, 10)}, func(int) (isKernelView bool, _ error) {
		dir, err := parent.subdirectory(name)
		if err != nil {
			return false, err
		}
		defer dir.close()
		return dir.isKernelView(), nil
	})
	switch {
	case err != nil || errors.Is(answers[0].Err, host.ErrHungMount):
		return sawHung
	case answers[0].Value:
		return sawMount
	default:
		return entered
	}
}

func (w *walker) isEmpty(dir directory) bool {
	const roomForAFewNames = 1024
	empty := true
	for more := true; more && empty; {
		var err error
		if more, err = dir.list(w.buffer[:roomForAFewNames], func(entryName, kind) { empty = false }); err != nil {
			return false
		}
	}
	return empty
}
