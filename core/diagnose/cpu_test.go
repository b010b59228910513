package diagnose

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"oslens.invalid/oslens.git/core/host"
)

func throttle(w *world, periods, throttled uint64, members ...int) {
	w.cgroup(host.Cgroup{Throttling: &host.Throttling{Periods: 9000, ThrottledPeriods: 8000}}, host.Cgroup{
		Path: "/job", Limits: host.CgroupLimits{CPU: &host.CPULimit{Path: "/job", CPUs: 0.2}},
		Throttling: &host.Throttling{Periods: 9000 + periods, ThrottledPeriods: 8000 + throttled},
	}, members...)
}

func stalls(average, seconds float64) (before, after host.ResourcePressure) {
	return host.ResourcePressure{Some: &host.Stall{Total: new(time.Duration)}},
		host.ResourcePressure{Some: &host.Stall{Avg10: average, Total: new(duration(seconds))}}
}

func TestHogs(t *testing.T) {
	cases{
		"holds a CPU":       {one(actor{cpu: 99}), "cpu_hog 10"},
		"works moderately":  {one(actor{cpu: 40, wait: 10}), ""},
		"is the observer":   {func(w *world) { w.add(selfPID, actor{cpu: 100, switches: 1e5, fds: 1024}) }, ""},
		"loops in a shell":  {one(actor{cpu: 20, childCPU: 75}), "cpu_hog 10"},
		"shares with fifty": {func(w *world) { w.addMany(10, 50, actor{cpu: 4, wait: 96}) }, "cpu_hog 10; cpu_contention 10"},
		"loses to a stronger one": {func(w *world) {
			w.add(10, actor{name: "miner", cpu: 90, wait: 10})
			w.add(20, actor{cpu: 10, wait: 90})
		}, "cpu_hog 10; cpu_contention 20"},
		"waits between I/Os": {one(actor{cpu: 5, wait: 80, switches: 900}), "cpu_contention 10"},
		"began to spin midway": {func(w *world) {
			for i, glance := range w.add(10, actor{cpu: 55}).Glances {
				w.Traces[10].Glances[i].CPUTime = max(glance.From-duration(1.35), 0)
			}
		}, "cpu_hog 10"},
		"reaped one old child": {func(w *world) {
			glances := w.add(10, actor{}).Glances
			glances[len(glances)-1].ChildCPUTime += time.Hour
		}, ""},
		"took over a PID": {func(w *world) {
			w.add(10, actor{cpu: 100})
			w.Opening.Processes.Value.Processes[1].Start, w.Closing.Processes.Value.Processes[1].Start = 500, 900
			w.Closing.Processes.Value.Processes[1].CPUTime = new(30 * time.Millisecond)
		}, ""},
	}.run(t)
}

func TestContention(t *testing.T) {
	cases{
		"a modest process among hogs": {func(w *world) {
			w.addMany(10, 4, actor{name: "miner", cpu: 48, wait: 52})
			w.add(20, actor{cpu: 8, wait: 30})
		}, "cpu_hog 10; cpu_contention 20"},
		"starved outright": {func(w *world) {
			w.add(10, actor{name: "realtime", cpu: 100, affinity: "0"})
			w.add(20, actor{state: host.StateRunning, affinity: "0"})
		}, "cpu_hog 10; cpu_contention 20"},
		"the busy process is on another CPU": {func(w *world) {
			w.add(10, actor{name: "miner", cpu: 100, lastCPU: 1})
			w.add(20, actor{cpu: 8, wait: 30, affinity: "0"})
		}, "cpu_hog 10"},
		"rivals out of sight": {one(actor{cpu: 5, wait: 60}), "cpu_contention 10"},
		"the rival is the observer": {func(w *world) {
			w.add(10, actor{cpu: 5, wait: 55})
			w.add(selfPID, actor{cpu: 40})
		}, ""},
		"crowded out of sight": {func(w *world) { w.Opening.Load.Value.Pressure.CPU, w.Closing.Load.Value.Pressure.CPU = stalls(90, 2.9) }, "cpu_contention"},
		"a burst of work":      {func(w *world) { w.Opening.Load.Value.Pressure.CPU, w.Closing.Load.Value.Pressure.CPU = stalls(25, 2.9) }, ""},
	}.run(t)
}

func TestContentionNamesRivalsAndPinning(t *testing.T) {
	w := newWorld(3)
	w.add(10, actor{name: "batch", cpu: 60, wait: 10, lastCPU: 1})
	w.add(11, actor{name: "elsewhere", cpu: 60})
	w.add(20, actor{name: "api", cpu: 30, wait: 40, affinity: "1,4-7"})
	f := w.examine(t).Findings[0]
	assert.Equal(t, "api (PID 20) waited for a CPU 40% of the time, pinned to CPU 1,4-7, behind batch (PID 10)", f.Title)
	assert.Equal(t, []Rival{{10, "batch", 60}}, f.Evidence.Rivals)
}

func TestThrottling(t *testing.T) {
	cases{
		"a hog under a quota": {func(w *world) {
			w.add(10, actor{cpu: 1})
			w.add(11, actor{name: "worker", cpu: 19, wait: 80})
			throttle(w, 30, 30, 10, 11)
		}, "cpu_throttled 11 /job; cpu_hog 11"},
		"members out of sight": {func(w *world) { throttle(w, 30, 30) }, "cpu_throttled /job"},
		"long ago":             {func(w *world) { throttle(w, 30, 0) }, ""},
		"one period of two":    {func(w *world) { throttle(w, 2, 1) }, ""},
		"by looking": {func(w *world) {
			w.add(selfPID, actor{cpu: 20})
			throttle(w, 30, 30, 1, selfPID)
		}, ""},
	}.run(t)
}

func TestStorms(t *testing.T) {
	cases{
		"one process":       {one(actor{switches: 13000}), "context_switch_storm 10"},
		"a pool":            {func(w *world) { w.addMany(10, 20, actor{switches: 900}) }, "context_switch_storm 10"},
		"a 1 ms timer":      {one(actor{switches: 1000}), ""},
		"many slow pollers": {func(w *world) { w.addMany(100, 200, actor{switches: 100}) }, ""},
	}.run(t)
}
