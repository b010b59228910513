package gopsutil

import (
	"context"

	"golang.org/x/sys/unix"

	"oslens.invalid/oslens.git/core/host"
)

// The kernel's table is read directly, because gopsutil runs ps for a process's state.

func listProcesses(context.Context) (table host.ProcessTable, err error) {
	entries, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	for i := range entries {
		if entries[i].Proc.P_pid > 0 {
			table.Processes = append(table.Processes, fromKinfo(&entries[i]))
		}
	}
	return table, err
}

func identify(_ context.Context, pid int) (host.Process, error) {
	entry, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return host.Process{}, host.ErrNoProcess
	}
	return fromKinfo(entry), nil
}

func fromKinfo(entry *unix.KinfoProc) host.Process {
	const stopped, zombie = 4, 5 // any other process is marked as running, even while it sleeps
	proc := &entry.Proc
	p := host.Process{
		PID: int(proc.P_pid), PPID: int(entry.Eproc.Ppid), Name: unix.ByteSliceToString(proc.P_comm[:]), State: host.StateUnknown,
		Start: uint64(proc.P_starttime.Nano() / 1e6), Nice: new(int(proc.P_nice)),
	}
	switch proc.P_stat {
	case stopped:
		p.State = host.StateStopped
	case zombie:
		p.State = host.StateZombie
	}
	return p
}
