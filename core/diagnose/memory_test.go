package diagnose

import (
	"io/fs"
	"testing"
	"time"

	"oslens.invalid/oslens.git/core/host"
)

func limited(path string, usedMiB, limitMiB uint64) host.Cgroup {
	return host.Cgroup{Path: path, Limits: host.CgroupLimits{
		Memory: &host.MemoryLimit{Path: path, LimitBytes: limitMiB * mib, WorkingSetBytes: new(usedMiB * mib)},
	}}
}

func TestMemoryPressure(t *testing.T) {
	cases{
		"the machine is nearly out": {func(w *world) {
			w.add(10, actor{rss: 14 * gib})
			w.Closing.Memory.Value.AvailableBytes = gib / 2
		}, "memory_pressure! 10"},
		"outside this namespace": {func(w *world) { w.Closing.Memory.Value.AvailableBytes = gib }, "memory_pressure"},
		"swapping": {func(w *world) {
			before, after := &w.Opening.Load.Value, &w.Closing.Load.Value
			before.SwappedInBytes, before.SwappedOutBytes = new(uint64(gib)), new(uint64(gib))
			after.SwappedInBytes, after.SwappedOutBytes = new(uint64(gib+9*mib)), new(uint64(gib))
		}, "memory_pressure"},
		"stalled before the window": {func(w *world) {
			w.Opening.Load.Value.Pressure.Memory, w.Closing.Load.Value.Pressure.Memory = stalls(40, 0)
		}, ""},
		"stalled when it was saved": {func(w *world) {
			w.add(10, actor{rss: gib})
			w.Opening.Load.Value.Pressure.Memory, w.Closing.Load.Value.Pressure.Memory = stalls(40, 0)
			w.freeze()
		}, "memory_pressure 10"},
		"a cgroup near its limit, which stalls the machine's figure too": {func(w *world) {
			w.add(10, actor{rss: 80 * mib})
			w.add(11, actor{rss: gib})
			w.cgroup(host.Cgroup{}, limited("/db", 90, 100), 1, 10)
			w.Opening.Load.Value.Pressure.Memory, w.Closing.Load.Value.Pressure.Memory = stalls(40, 1)
		}, "memory_pressure 10 /db"},
		"a limit set on an ancestor": {func(w *world) {
			child := limited("/pod", 99, 100)
			child.Path = "/pod/app"
			w.cgroup(host.Cgroup{}, limited("/pod", 99, 100))
			w.cgroup(host.Cgroup{}, child)
		}, "memory_pressure! /pod"},
		"filled from outside this namespace": {func(w *world) { w.cgroup(host.Cgroup{}, limited("/ci", 90, 100), 1, selfPID) }, "memory_pressure /ci"},
		"a cgroup with room":                 {func(w *world) { w.cgroup(host.Cgroup{}, limited("/db", 60, 100)) }, ""},
	}.run(t)
}

// kills sets the machine's counter and, if it has a path, a cgroup's.
func (w *world) kills(path string, before, after uint64) {
	w.Opening.Load.Value.OOMKills, w.Closing.Load.Value.OOMKills = &before, &after
	if path != "" {
		cgroup := limited(path, 1, 100)
		cgroup.OOMKills = &after
		w.cgroup(host.Cgroup{OOMKills: &before}, cgroup)
	}
}

func (w *world) logKill(cgroup string, age time.Duration) {
	w.KernelLog = reading(w.seconds, []host.KernelRecord(nil))
	at := w.KernelLog.At.Add(-age)
	w.KernelLog.Value = []host.KernelRecord{
		{Time: at, Message: "oom-kill:constraint=CONSTRAINT_MEMCG,nodemask=(null),cpuset=/,task_memcg=" + cgroup + ",task=a (b),pid=7000,uid=0"},
		{Time: at, Message: "Memory cgroup out of memory: Killed process 7000 (a (b)) total-vm:1000kB, anon-rss:900kB, UID:0"},
	}
}

func TestOOMKills(t *testing.T) {
	wholeMachine := func(w *world) { w.add(2, actor{name: "kthreadd", kernel: true}) }
	cases{
		"in the window":             {func(w *world) { w.kills("/job", 4, 5) }, "oom_kill! /job"},
		"in no cgroup that is seen": {func(w *world) { w.kills("", 4, 5) }, "oom_kill!"},
		"the victim by its PID in this namespace": {func(w *world) {
			w.add(10, actor{name: "a (b)"})
			w.end()
			w.kills("/job", 0, 1)
			w.logKill("/job", time.Second)
		}, "oom_kill! 10 /job"},
		"a minute ago":   {func(w *world) { w.kills("/job", 1, 1); w.logKill("/outer/job", time.Minute) }, "oom_kill /job"},
		"yesterday":      {func(w *world) { w.kills("/job", 1, 1); w.logKill("/job", 24*time.Hour) }, ""},
		"who knows when": {func(w *world) { w.kills("/job", 1, 1); w.KernelLog.Err = fs.ErrPermission }, "oom_kill /job"},
		"in a container that is gone": {func(w *world) {
			wholeMachine(w)
			w.kills("", 1, 1)
			w.logKill("/gone", time.Minute)
		}, "oom_kill /gone"},
		"for the machine's own lack": {func(w *world) {
			wholeMachine(w)
			w.kills("", 1, 1)
			w.logKill("/", time.Minute)
		}, "oom_kill 7000"},
		"in somebody else's container": {func(w *world) { w.kills("", 1, 1); w.logKill("/other", time.Minute) }, ""},
	}.run(t)
}
