package procfs

import (
	"bytes"
	"context"
	"fmt"

	"oslens.invalid/oslens.git/core/host"
)

// ticksPerSecond is USER_HZ, which is fixed on every architecture that Go supports.
const ticksPerSecond = 100

func (s *source) CPU(context.Context) (host.CPUCounters, error) {
	path := s.procPath("stat")
	data, err := readFile(path)
	if err != nil {
		return host.CPUCounters{}, fmt.Errorf("the CPU counters cannot be read: %w", err)
	}
	counters, ok := parseCPUCounters(data)
	if !ok {
		return host.CPUCounters{}, fmt.Errorf("%s has no usable cpu line", path)
	}
	return counters, nil
}

func parseCPUCounters(data []byte) (counters host.CPUCounters, hasTotal bool) {
	counters.PerCPU = map[int]host.CPUTimes{}
	for key, value := range keyValues(data, ' ') {
		switch string(key) {
		case "cpu":
			counters.Total, hasTotal = parseCPUTimes(value)
		case "ctxt":
			counters.ContextSwitches = optional(parseUint(value))
		default:
			digits, isCPU := bytes.CutPrefix(key, []byte("cpu"))
			if number, numbered := parseInt(digits); isCPU && numbered {
				if times, ok := parseCPUTimes(value); ok {
					counters.PerCPU[number] = times
				}
			}
		}
	}
	return counters, hasTotal
}

// parseCPUTimes leaves out the guest columns, which user and nice already include.
func parseCPUTimes(line []byte) (t host.CPUTimes, ok bool) {
	const oldestColumns = 4
	for i, column := range []*float64{&t.User, &t.Nice, &t.System, &t.Idle, &t.IOWait, &t.IRQ, &t.SoftIRQ, &t.Steal} {
		var field []byte
		field, line = nextField(line)
		ticks, ok := parseUint(field)
		if !ok {
			return t, i >= oldestColumns
		}
		if ticks <= maxTicks {
			*column = float64(ticks) / ticksPerSecond
		}
	}
	return t, true
}

// maxTicks is millions of years: a counter above it has wrapped below zero.
const maxTicks = 1 << 53
