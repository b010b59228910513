package gopsutil

import (
	"context"
	"unsafe"

	"golang.org/x/sys/windows"

	"oslens.invalid/oslens.git/core/host"
)

// One snapshot serves all processes; gopsutil takes a new one for each figure of each.
func snapshot() ([]host.Process, error) {
	list, err := windows.CreateToolhelp32Snapshot(windows.TH32CS_SNAPPROCESS, 0)
	if err != nil {
		return nil, err
	}
	defer windows.CloseHandle(list)
	var processes []host.Process
	entry := windows.ProcessEntry32{Size: uint32(unsafe.Sizeof(windows.ProcessEntry32{}))}
	for err = windows.Process32First(list, &entry); err == nil; err = windows.Process32Next(list, &entry) {
		if entry.ProcessID > 0 {
			processes = append(processes, host.Process{
				PID: int(entry.ProcessID), PPID: int(entry.ParentProcessID), Name: windows.UTF16ToString(entry.ExeFile[:]),
				State: host.StateUnknown, ThreadCount: new(int(entry.Threads)),
			})
		}
	}
	return processes, nil
}

// date sets the start time, and forgets a parent that has exited and left its PID to a younger process.
func date(ctx context.Context, p *host.Process) {
	if started, err := handle(p.PID).CreateTimeWithContext(ctx); err == nil {
		p.Start = uint64(started)
		if parentStarted, err := handle(p.PPID).CreateTimeWithContext(ctx); err == nil && parentStarted > started {
			p.PPID = 0
		}
	}
}

func listProcesses(ctx context.Context) (host.ProcessTable, error) {
	processes, err := snapshot()
	for i := range processes {
		date(ctx, &processes[i])
	}
	return host.ProcessTable{Processes: processes}, err
}

func identify(ctx context.Context, pid int) (host.Process, error) {
	processes, err := snapshot()
	if err != nil {
		return host.Process{}, err
	}
	for _, p := range processes {
		if p.PID == pid {
			date(ctx, &p)
			return p, nil
		}
	}
	return host.Process{}, host.ErrNoProcess
}
