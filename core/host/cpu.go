package host

import "context"

//go:generate go run go.uber.org/mock/mockgen@v0.6.0 -source=cpu.go -destination=hostmock/cpu.go -package=hostmock

// CPUSource reads the processors' counters.
type CPUSource interface {
	// CPU fails if the times of all CPUs together are unknown.
	CPU(ctx context.Context) (CPUCounters, error)
}

// CPUCounters count from boot.
type CPUCounters struct {
	Total CPUTimes
	// PerCPU holds the CPUs that are online, by number.
	PerCPU          map[int]CPUTimes
	ContextSwitches *uint64
	// Untracked names the fields of CPUTimes, in lower case, that this platform does not count.
	Untracked []string
}

// CPUTimes is time by activity, in seconds. Guest time is part of User and Nice.
type CPUTimes struct {
	User, Nice, System, Idle, IOWait, IRQ, SoftIRQ, Steal float64
}
