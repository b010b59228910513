package diagnose

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"oslens.invalid/oslens.git/core/host"
)

func leak(bytesPerSecond float64) func(float64) float64 {
	return func(at float64) float64 { return bytesPerSecond * at }
}

// ramp rises by size between two moments.
func ramp(size, from, to float64) func(float64) float64 {
	return func(at float64) float64 { return size * min(max((at-from)/(to-from), 0), 1) }
}

func grows(seconds float64, anon func(float64) float64) bool {
	w := newWorld(seconds)
	w.add(10, actor{rss: 8 * gib, anon: anon})
	return len(Examine(w.Observation).Findings) > 0
}

func TestLeaksAreFoundWhateverTheirChunksAndPhase(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		promise := rapid.SampledFrom([]struct{ seconds, rate, longestPause float64 }{{3, mib, 1.1}, {10, 256 * kib, 4}}).Draw(t, "promise")
		pause := rapid.Float64Range(0.001, promise.longestPause).Draw(t, "pause")
		phase := rapid.Float64Range(0, 1).Draw(t, "phase")
		assert.True(t, grows(promise.seconds, func(at float64) float64 { return math.Floor(at/pause+phase) * pause * promise.rate }))
	})
}

func TestOneStepIsNoLeak(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		from, lasts := rapid.Float64Range(-0.5, 3).Draw(t, "from"), rapid.Float64Range(0.001, 0.7).Draw(t, "lasts")
		assert.False(t, grows(3, ramp(rapid.Float64Range(mib, gib).Draw(t, "size"), from, from+lasts)))
	})
}

func TestASawtoothIsNoLeak(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		period, phase := rapid.Float64Range(0.5, 2.9).Draw(t, "period"), rapid.Float64Range(0, 1).Draw(t, "phase")
		assert.False(t, grows(3, func(at float64) float64 { return 50 * mib * math.Mod(at/period+phase, 1) }))
	})
}

func TestGrowth(t *testing.T) {
	cases{
		"a warm-up that is over":   {one(actor{anon: ramp(100*mib, 0, 2)}), ""},
		"one slow step":            {one(actor{anon: ramp(gib, 0.8, 2.1)}), ""},
		"a step and a trickle":     {one(actor{anon: func(at float64) float64 { return ramp(50*mib, 1, 1.1)(at) + at*40*kib }}), ""},
		"too slow to tell":         {one(actor{anon: leak(100 * kib)}), ""},
		"a file being mapped in":   {one(actor{mapped: leak(10 * mib)}), ""},
		"a leak under a ripple":    {one(actor{anon: func(at float64) float64 { return 2*mib*at + mib*math.Mod(at*1.7, 1) }}), "memory_growth 10"},
		"out of memory in a blink": {one(actor{anon: leak(100 * mib)}), "memory_growth! 10"},
		"new shared memory": {func(w *world) {
			w.add(10, actor{mapped: leak(mib)})
			*w.Closing.Memory.Value.SharedBytes += 3 * mib
		}, "memory_growth 10"},
	}.run(t)
}

func TestGrowthIsHeldAgainstTheLimitThatBinds(t *testing.T) {
	w := newWorld(3)
	w.add(10, actor{name: "api", anon: leak(mib)})
	w.cgroup(host.Cgroup{}, limited("/system.slice", 4000, 8000), 10)
	w.cgroup(host.Cgroup{}, limited("/system.slice/api.service", 400, 1000), 10)
	f := w.examine(t).Findings[0]
	assert.Equal(t, "api (PID 10) grew steadily by 1.0 MiB/s to 4.0 MiB; at that rate api.service reaches its limit of 1000 MiB in 10 minutes", f.Title)
	assert.Equal(t, 600.0, *f.Evidence.SecondsToLimit)
}
