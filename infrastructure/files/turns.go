package files

import (
	"context"
	"sync"
)

// turns lets one call at a time look at a path. On a hung mount that call never
// returns, and those that come after it wait here, where they hold no thread.
type turns struct {
	busy sync.Map // path → a channel that is closed when its turn ends
}

func (t *turns) take(ctx context.Context, path string) (end func(), err error) {
	mine := make(chan struct{})
	for {
		current, taken := t.busy.LoadOrStore(path, mine)
		if !taken {
			return func() { t.busy.Delete(path); close(mine) }, nil
		}
		select {
		case <-current.(chan struct{}):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}
