package cli

import (
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// memoryRelease hands memory back once calls have stopped. The runtime would
// take minutes over it, on a machine that may be short of it.
type memoryRelease struct{ timer *time.Timer }

const (
	quietTime      = time.Second
	worthReleasing = 2 << 20
)

func newMemoryRelease() memoryRelease {
	release := memoryRelease{time.AfterFunc(time.Hour, func() {
		held := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/free:bytes"}}
		if metrics.Read(held); held[0].Value.Uint64()+held[1].Value.Uint64() > worthReleasing {
			debug.FreeOSMemory()
		}
	})}
	release.stop()
	return release
}

func (r memoryRelease) postpone() { r.timer.Reset(quietTime) }
func (r memoryRelease) stop()     { r.timer.Stop() }
