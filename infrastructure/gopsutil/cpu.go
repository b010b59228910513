package gopsutil

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strconv"
	"strings"

	"github.com/shirou/gopsutil/v4/cpu"
	"github.com/shirou/gopsutil/v4/load"

	"oslens.invalid/oslens.git/core/host"
)

func (*source) CPU(ctx context.Context) (host.CPUCounters, error) {
	total, err := cpu.TimesWithContext(ctx, false)
	if err != nil {
		return host.CPUCounters{}, fmt.Errorf("read CPU times: %w", err)
	}
	if len(total) == 0 { // how gopsutil reports a missing file
		return host.CPUCounters{}, errors.New("the system gave no CPU times")
	}
	counters := host.CPUCounters{Total: cpuTimes(total[0]), PerCPU: map[int]host.CPUTimes{}}
	each, _ := cpu.TimesWithContext(ctx, true)
	for _, times := range each {
		if number, err := strconv.Atoi(strings.TrimPrefix(times.CPU, "cpu")); err == nil {
			counters.PerCPU[number] = cpuTimes(times)
		}
	}
	switch runtime.GOOS {
	case "linux": // elsewhere load.Misc runs ps
		if misc, err := load.MiscWithContext(ctx); err == nil {
			counters.ContextSwitches = new(uint64(misc.Ctxt))
		}
	case "windows":
		counters.Untracked = []string{"nice", "iowait", "softirq", "steal"}
	case "darwin":
		counters.Untracked = []string{"iowait", "irq", "softirq", "steal"}
	default:
		counters.Untracked = []string{"iowait", "softirq", "steal"}
	}
	return counters, nil
}

func cpuTimes(t cpu.TimesStat) host.CPUTimes {
	if runtime.GOOS == "windows" { // its kernel time includes interrupts
		t.System = max(t.System-t.Irq, 0)
	}
	return host.CPUTimes{User: t.User, Nice: t.Nice, System: t.System, Idle: t.Idle, IOWait: t.Iowait, IRQ: t.Irq, SoftIRQ: t.Softirq, Steal: t.Steal}
}
