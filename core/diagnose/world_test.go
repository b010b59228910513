package diagnose

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"oslens.invalid/oslens.git/core/host"
)

const (
	gib     = 1 << 30
	selfPID = 99
)

// world builds the observation of a healthy machine with two CPUs, for a test to spoil.
type world struct {
	Observation
	seconds float64
}

// actor is a process as a test describes it. Rates are steady; percentages are of one CPU.
type actor struct {
	name                       string
	ppid, threads, lastCPU     int
	uid                        uint32
	state                      host.ProcessState
	kernel                     bool
	cpu, childCPU, wait        float64
	switches, written          float64 // per second
	affinity, waitChannel      string
	fds, maxFDs, maxTasks, rss uint64
	// anon and mapped give the bytes of each kind at a moment, in seconds.
	anon, mapped func(float64) float64
}

func reading[T any](seconds float64, value T) Reading[T] {
	return Reading[T]{Value: value, At: time.Unix(1e9, 0).Add(duration(seconds))}
}

func duration(seconds float64) time.Duration { return time.Duration(seconds * float64(time.Second)) }

func newWorld(seconds float64) *world {
	snapshot := func(at float64) Snapshot {
		return Snapshot{
			Processes: reading(at, host.ProcessTable{SelfPID: selfPID}),
			CPU:       reading(at, host.CPUCounters{Total: host.CPUTimes{Idle: 2 * at}, PerCPU: map[int]host.CPUTimes{0: {}, 1: {}}}),
			Memory:    reading(at, host.Memory{TotalBytes: 16 * gib, AvailableBytes: 12 * gib, SharedBytes: new(uint64(gib))}),
			Load:      reading(at, host.SystemLoad{OOMKills: new(uint64)}),
			Cgroups:   reading(at, host.CgroupTable{}),
			Disks:     reading(at, []host.Disk{}),
			Sockets:   reading(at, host.SocketTable{}),
			Network: reading(at, host.NetworkCounters{
				Interfaces:      []host.InterfaceCounters{{Name: "eth0"}},
				TCPSegmentsSent: new(uint64), TCPRetransmitted: new(uint64), ListenOverflows: new(uint64),
			}),
		}
	}
	w := &world{seconds: seconds, Observation: Observation{
		Opening: snapshot(0), Closing: snapshot(seconds), Traces: map[int]*Trace{},
		DeletedFiles: reading(0, map[int][]host.Descriptor{}),
		Members:      map[host.CgroupController]map[string][]int{host.ControllerCPU: {}, host.ControllerMemory: {}, host.ControllerTasks: {}},
	}}
	w.add(1, actor{name: "init"})
	return w
}

func (a actor) at(pid int, seconds float64) host.Process {
	anon, mapped := a.rss, uint64(mib)
	if a.anon != nil {
		anon += uint64(a.anon(seconds))
	}
	if a.mapped != nil {
		mapped += uint64(a.mapped(seconds))
	}
	clock := func(percent float64) *time.Duration { return new(time.Hour + duration(seconds*percent/100)) }
	state := cmp.Or(a.state, host.StateSleeping)
	return host.Process{
		PID: pid, PPID: a.ppid, Name: cmp.Or(a.name, "app"), State: state, KernelThread: a.kernel,
		CPUTime: clock(a.cpu), ChildCPUTime: clock(a.childCPU), ThreadCount: new(max(a.threads, 1)), LastCPU: &a.lastCPU,
		RSSBytes: new(anon + mapped), AnonBytes: &anon, IO: &host.ProcessIO{WriteBytes: uint64(seconds * a.written)},
		UID: &a.uid, User: fmt.Sprint("u", a.uid), OpenFDs: &a.fds, MaxFDs: new(cmp.Or(a.maxFDs, 1024)), MaxUserTasks: new(cmp.Or(a.maxTasks, 9999)),
		Affinity: cmp.Or(a.affinity, "0-1"),
		Threads: []host.Thread{{
			TID: pid, State: state, WaitChannel: a.waitChannel, CPUTime: clock(a.cpu), RunDelay: clock(a.wait), LastCPU: &a.lastCPU,
			Switches: &host.ContextSwitches{Voluntary: uint64(seconds * a.switches)},
		}},
	}
}

// add takes PIDs in rising order.
func (w *world) add(pid int, a actor) *Trace {
	first, last := reading(0, a.at(pid, 0)), reading(w.seconds, a.at(pid, w.seconds))
	trace := &Trace{First: &first, Last: &last}
	intervals := min(max(int(5*w.seconds), 10), 40)
	for look := range intervals + 1 {
		at := w.seconds * float64(look) / float64(intervals)
		p := a.at(pid, at)
		trace.Glances = append(trace.Glances, Glance{
			From: duration(at), To: duration(at), Looks: 1, State: p.State,
			CPUTime: *p.CPUTime, ChildCPUTime: *p.ChildCPUTime, RSSBytes: *p.RSSBytes, AnonBytes: *p.AnonBytes,
		})
	}
	w.Traces[pid], w.DeletedFiles.Value[pid] = trace, nil
	w.Opening.Processes.Value.Processes = append(w.Opening.Processes.Value.Processes, first.Value)
	w.Closing.Processes.Value.Processes = append(w.Closing.Processes.Value.Processes, last.Value)
	w.Limits.Value.Processes = append(w.Limits.Value.Processes, last.Value)
	return trace
}

// addMany adds like processes, from a PID on.
func (w *world) addMany(pid, count int, a actor) {
	for i := range count {
		w.add(pid+i, a)
	}
}

// end removes the process added last from the closing.
func (w *world) end() {
	closing := &w.Closing.Processes.Value.Processes
	*closing = (*closing)[:len(*closing)-1]
}

func (w *world) cgroup(before, after host.Cgroup, members ...int) {
	before.Path = after.Path
	w.Opening.Cgroups.Value.Cgroups = append(w.Opening.Cgroups.Value.Cgroups, before)
	w.Closing.Cgroups.Value.Cgroups = append(w.Closing.Cgroups.Value.Cgroups, after)
	for _, paths := range w.Members {
		paths[after.Path] = members
	}
}

func (w *world) mount(point string, usedPercent uint64) *host.FileSystem {
	mounts := &w.FileSystems.Value
	*mounts = append(*mounts, host.FileSystem{
		Mountpoint: point, Type: "ext4", DeviceNumber: uint64(len(*mounts) + 1),
		Usage: &host.FileSystemUsage{TotalBytes: 100 * gib, UsedBytes: usedPercent * gib, FreeBytes: (100 - usedPercent) * gib},
	})
	return &(*mounts)[len(*mounts)-1]
}

// freeze stops the machine's clock, as a saved copy does.
func (w *world) freeze() {
	w.Closing.CPU.Value, w.Closing.Processes.Value.SelfPID = w.Opening.CPU.Value, 0
}

// examine also holds every finding to its own threshold.
func (w *world) examine(t *testing.T) Report {
	t.Helper()
	report := Examine(w.Observation)
	for _, f := range report.Findings {
		var evidence map[string]any
		encoded, err := json.Marshal(f.Evidence)
		require.NoError(t, errors.Join(err, json.Unmarshal(encoded, &evidence)))
		assert.GreaterOrEqual(t, evidence[f.Evidence.Measure], f.Evidence.Threshold, f.Title)
		assert.NotEmpty(t, f.NextCall.Tool, f.Title)
	}
	return report
}

// verdict words findings briefly: "cpu_hog 10", or "filesystem_full! /var" if critical.
func verdict(report Report) (words []string) {
	for _, f := range report.Findings {
		word := string(f.Kind)
		if f.Severity == critical {
			word += "!"
		}
		if f.PID != nil {
			word += fmt.Sprint(" ", *f.PID)
		}
		if f.Path != nil {
			word += " " + *f.Path
		}
		words = append(words, word)
	}
	return words
}

// cases are ways to spoil a world, each with the verdict that it must get.
type cases map[string]struct {
	spoil func(*world)
	want  string // findings, joined by "; "
}

func (c cases) run(t *testing.T) {
	t.Helper()
	for name, test := range c {
		t.Run(name, func(t *testing.T) {
			w := newWorld(3)
			test.spoil(w)
			assert.Equal(t, test.want, strings.Join(verdict(w.examine(t)), "; "))
		})
	}
}

func one(a actor) func(*world) { return func(w *world) { w.add(10, a) } }
