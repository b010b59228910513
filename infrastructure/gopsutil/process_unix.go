//go:build !darwin && !windows

package gopsutil

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"sync"

	"github.com/shirou/gopsutil/v4/common"
	gopshost "github.com/shirou/gopsutil/v4/host"
	"github.com/shirou/gopsutil/v4/process"
	"golang.org/x/sys/unix"

	"oslens.invalid/oslens.git/core/host"
)

// prepare keeps gopsutil away from PID 1's environment. To find the time of boot
// it looks there for signs of a container, once, and remembers the answer: this
// makes it look where there is nothing. A fixed time of boot also keeps each
// process's start time, and so its identity, from drifting.
var prepare = sync.OnceFunc(func() {
	nowhere := context.WithValue(context.Background(), common.EnvKey, common.EnvMap{common.HostProcEnvKey: os.DevNull})
	_, _, _ = gopshost.VirtualizationWithContext(nowhere)
	process.EnableBootTimeCache(true)
})

func listProcesses(ctx context.Context) (table host.ProcessTable, err error) {
	pids, err := process.PidsWithContext(ctx)
	for i := 0; i < len(pids) && ctx.Err() == nil; i++ {
		switch p, err := identify(ctx, int(pids[i])); {
		case err == nil:
			table.Processes = append(table.Processes, p)
		case errors.Is(err, fs.ErrPermission):
			table.Forbidden++
		default:
			table.Gone++
		}
	}
	table.Hidden = onLinux && !slices.Contains(pids, 1)
	return table, err
}

func identify(ctx context.Context, pid int) (host.Process, error) {
	prepare()
	h := handle(pid)
	started, startErr := h.CreateTimeWithContext(ctx)
	parent, parentErr := h.PpidWithContext(ctx)
	name, nameErr := h.NameWithContext(ctx)
	if err := errors.Join(startErr, parentErr, nameErr); err != nil {
		if errors.Is(err, fs.ErrPermission) {
			return host.Process{}, fs.ErrPermission
		}
		return host.Process{}, host.ErrNoProcess
	}
	p := host.Process{PID: pid, PPID: int(parent), Start: uint64(started), Name: name, State: stateOf(ctx, h)}
	if nice, err := unix.Getpriority(unix.PRIO_PROCESS, pid); err == nil {
		p.Nice = &nice
		if onLinux { // the system call gives 20 - nice
			nice = 20 - nice
		}
	}
	if onLinux {
		// gopsutil lengthens a cut name from the command line, secrets and all.
		p.Name = name[:min(len(name), 15)]
		if pid == 2 || parent == 2 {
			memory, err := h.MemoryInfoWithContext(ctx)
			p.KernelThread = err == nil && memory.VMS == 0 && p.State != host.StateZombie
		}
	}
	return p, nil
}

func stateOf(ctx context.Context, h *process.Process) host.ProcessState {
	status, err := h.StatusWithContext(ctx)
	if err != nil || len(status) == 0 {
		return host.StateUnknown
	}
	switch status[0] {
	case process.Running:
		return host.StateRunning
	case process.Sleep:
		return host.StateSleeping
	case process.Blocked:
		return host.StateDiskSleep
	case process.Stop:
		return host.StateStopped
	case process.Zombie:
		return host.StateZombie
	case process.Idle:
		return host.StateIdle
	}
	return host.StateUnknown
}
