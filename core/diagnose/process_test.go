package diagnose

import (
	"testing"

	"oslens.invalid/oslens.git/core/host"
)

func TestZombies(t *testing.T) {
	dead := actor{ppid: 1, state: host.StateZombie}
	cases{
		"unreaped":    {func(w *world) { w.addMany(10, 2, dead) }, "zombies 1"},
		"a stray one": {one(dead), ""},
		"dead only since the opening": {func(w *world) {
			for pid := 10; pid < 30; pid++ {
				w.add(pid, dead).Glances[0].State = host.StateRunning
			}
		}, ""},
	}.run(t)
}

func TestStuckProcesses(t *testing.T) {
	sideThread := func(wakes uint64) func(*world) {
		return func(w *world) {
			trace := w.add(10, actor{threads: 2})
			for reading, count := range map[*Reading[host.Process]]uint64{trace.First: 5, trace.Last: 5 + wakes} {
				reading.Value.Threads = append(reading.Value.Threads,
					host.Thread{TID: 11, State: host.StateDiskSleep, Switches: &host.ContextSwitches{Voluntary: count}})
			}
		}
	}
	cases{
		"throughout":          {one(actor{state: host.StateDiskSleep}), "stuck_process 10"},
		"for a while":         {func(w *world) { w.add(10, actor{state: host.StateDiskSleep}).Glances[7].State = host.StateSleeping }, ""},
		"waking between I/Os": {one(actor{state: host.StateDiskSleep, switches: 200}), ""},
		"a kernel thread":     {one(actor{state: host.StateDiskSleep, kernel: true}), ""},
		"a side thread":       {sideThread(0), "stuck_process 10"},
		"a side thread twice": {sideThread(1), ""},
		"on a hung mount": {func(w *world) {
			w.add(10, actor{state: host.StateDiskSleep, waitChannel: "rpc_wait_bit_killable"})
			w.mount("/full", 99)
			*w.mount("/nfs", 0) = host.FileSystem{Mountpoint: "/nfs", Err: host.ErrHungMount}
		}, "hung_mount! /nfs; stuck_process! 10; filesystem_full! /full"},
	}.run(t)
}

func TestLimitsOnCounts(t *testing.T) {
	tasks := func(current, limit uint64) func(*world) {
		return func(w *world) {
			w.add(10, actor{})
			w.addMany(11, 3, actor{ppid: 10})
			w.cgroup(host.Cgroup{}, host.Cgroup{Path: "/job", Limits: host.CgroupLimits{Tasks: &host.TaskLimit{Path: "/job", Max: limit, Current: &current}}}, 10, 11, 12, 13)
		}
	}
	cases{
		"descriptors nearly spent":     {one(actor{fds: 850}), "fd_exhaustion 10"},
		"descriptors spent":            {one(actor{fds: 64, maxFDs: 64}), "fd_exhaustion! 10"},
		"many under a high limit":      {one(actor{fds: 50000, maxFDs: 1 << 20}), ""},
		"a sandbox that may open none": {one(actor{fds: 4, maxFDs: 1}), ""},
		"the machine's files": {func(w *world) {
			w.add(10, actor{fds: 700})
			w.Closing.Load.Value.OpenFiles = &host.Capacity{Used: 900, Max: 1000}
		}, "fd_exhaustion 10"},
		"a cgroup's tasks":        {tasks(20, 20), "task_exhaustion! 10 /job"},
		"a service of one task":   {tasks(1, 1), ""},
		"a user's tasks":          {one(actor{uid: 1000, threads: 45, maxTasks: 50}), "task_exhaustion 10"},
		"root, whom none binds":   {one(actor{threads: 45, maxTasks: 50}), ""},
		"the machine's own tasks": {func(w *world) { w.Closing.Load.Value.Tasks = &host.Capacity{Used: 32000, Max: 32768} }, "task_exhaustion!"},
	}.run(t)
}
