package host

import (
	"context"
	"time"
)

//go:generate go run go.uber.org/mock/mockgen@v0.6.0 -source=system.go -destination=hostmock/system.go -package=hostmock

// SystemSource reads the machine as a whole. A part that cannot be read is left
// empty and named in Notes; the methods fail only when ctx ends.
type SystemSource interface {
	// SystemIdentity says what the machine is.
	SystemIdentity(ctx context.Context) (SystemIdentity, error)
	// SystemLoad says how hard the machine is pressed now.
	SystemLoad(ctx context.Context) (SystemLoad, error)
	// Privileges says what the server is allowed to see.
	Privileges(ctx context.Context) (Privileges, error)
}

// SystemIdentity is what changes seldom. Unknown text is empty.
type SystemIdentity struct {
	Hostname     string
	OS           string // as runtime.GOOS
	Distribution string
	Kernel       string
	Architecture string
	CPUModel     string
	CPUs         *int // logical, online
	UsableCPUs   *int // those that the server's affinity and cpuset allow
	MemoryBytes  *uint64
	Uptime       *time.Duration
	Environment  Environment
	Container    string // the runtime, where it can be told
	Hypervisor   string // where it can be told; a container may have one too
	Notes        []string
}

// Environment is what the system runs on; empty when that cannot be told.
type Environment string

// The innermost layer names the environment.
const (
	EnvironmentHost      Environment = "host"
	EnvironmentVM        Environment = "vm"
	EnvironmentContainer Environment = "container"
)

// SystemLoad is one reading of the machine-wide gauges and counters.
type SystemLoad struct {
	Average  *LoadAverage
	Pressure Pressure

	// Counters since boot.
	OOMKills        *uint64
	SwappedInBytes  *uint64
	SwappedOutBytes *uint64

	OpenFiles *Capacity // against fs.file-max
	Tasks     *Capacity // processes and threads, against the lower of kernel.threads-max and kernel.pid_max
	Notes     []string
}

// LoadAverage is the mean number of tasks running, runnable or in uninterruptible sleep.
type LoadAverage struct{ OneMinute, FiveMinutes, FifteenMinutes float64 }

// Capacity is a count and its ceiling.
type Capacity struct{ Used, Max uint64 }

// Pressure is the kernel's pressure stall information.
type Pressure struct{ CPU, Memory, IO ResourcePressure }

// ResourcePressure is the time lost waiting for one resource.
type ResourcePressure struct {
	Some *Stall // at least one task waited
	Full *Stall // every task that was not idle waited
}

// Stall is time spent waiting: percentages over the last 10, 60 and 300 seconds, and a counter.
type Stall struct {
	Avg10, Avg60, Avg300 float64
	Total                *time.Duration
}

// Privileges is who the server is, and what that keeps from it.
type Privileges struct {
	User   string   // a name, else a number
	Root   bool     // effective user 0
	Hidden []string // a sentence for each kind of thing that cannot be seen
}
