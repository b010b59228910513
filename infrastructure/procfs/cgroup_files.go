package procfs

import (
	"cmp"
	"math"
	"path/filepath"
	"time"

	"oslens.invalid/oslens.git/core/host"
)

// Version 1 writes "no limit" as the largest multiple of the page size.
const noMemoryLimit = 1 << 62

// cgroupDir is the directory of one cgroup in one tree. A file that is missing
// or malformed leaves its figure unknown.
type cgroupDir string

// read adds what a tree knows to a cgroup, with the limits that the cgroup sets
// itself. Figures that an earlier tree gave are kept.
func (t cgroupTree) read(dir cgroupDir, cgroup *host.Cgroup) {
	if t.unified {
		dir.readVersion2(cgroup)
	}
	if t.has(string(host.ControllerCPU)) {
		cgroup.Throttling = parseThrottling(dir.file("cpu.stat"), "throttled_time", time.Nanosecond)
		cgroup.Limits.CPU = cpuLimit(cgroup.Path, dir.number("cpu.cfs_quota_us"), dir.number("cpu.cfs_period_us"))
	}
	if t.has(string(host.ControllerCPUUsage)) {
		cgroup.CPUTime = durationOf(dir.number("cpuacct.usage"), time.Nanosecond)
	}
	if t.has(string(host.ControllerMemory)) {
		dir.readVersion1Memory(cgroup)
	}
	if t.unified && cgroup.Tasks == nil || t.has(string(host.ControllerTasks)) {
		cgroup.Tasks = dir.number("pids.current")
		if limit := dir.number("pids.max"); limit != nil {
			cgroup.Limits.Tasks = &host.TaskLimit{Path: cgroup.Path, Max: *limit, Current: cgroup.Tasks}
		}
	}
}

// readMemoryLimit finds the limit that read would, and nothing else.
func (t cgroupTree) readMemoryLimit(dir cgroupDir, cgroup *host.Cgroup) {
	if t.unified {
		cgroup.Limits.Memory = memoryLimit(cgroup, dir.number("memory.max"))
	} else {
		cgroup.Limits.Memory = dir.version1MemoryLimit(cgroup, dir.file("memory.stat"))
	}
}

func (d cgroupDir) readVersion2(cgroup *host.Cgroup) {
	stat := d.file("cpu.stat")
	cgroup.CPUTime = cmp.Or(cgroup.CPUTime, durationOf(counterIn(stat, "usage_usec"), time.Microsecond))
	cgroup.Throttling = cmp.Or(cgroup.Throttling, parseThrottling(stat, "throttled_usec", time.Microsecond))
	quota, rest := nextField(d.file("cpu.max"))
	period, _ := nextField(rest)
	cgroup.Limits.CPU = cmp.Or(cgroup.Limits.CPU, cpuLimit(cgroup.Path, optional(parseUint(quota)), optional(parseUint(period))))

	if cgroup.WorkingSetBytes == nil {
		cgroup.WorkingSetBytes = workingSet(d.number("memory.current"), counterIn(d.file("memory.stat"), "inactive_file"))
		cgroup.Limits.Memory = cmp.Or(cgroup.Limits.Memory, memoryLimit(cgroup, d.number("memory.max")))
		cgroup.OOMKills = cmp.Or(cgroup.OOMKills, counterIn(d.file("memory.events"), "oom_kill"))
	}
	cgroup.Pressure = host.Pressure{
		CPU:    parsePressure(d.file("cpu.pressure")),
		Memory: parsePressure(d.file("memory.pressure")),
		IO:     parsePressure(d.file("io.pressure")),
	}
}

func (d cgroupDir) readVersion1Memory(cgroup *host.Cgroup) {
	stat := d.file("memory.stat")
	inactive := cmp.Or(counterIn(stat, "total_inactive_file"), counterIn(stat, "inactive_file"))
	cgroup.WorkingSetBytes = workingSet(d.number("memory.usage_in_bytes"), inactive)
	cgroup.OOMKills = counterIn(d.file("memory.oom_control"), "oom_kill")
	cgroup.Limits.Memory = d.version1MemoryLimit(cgroup, stat)
}

func (d cgroupDir) version1MemoryLimit(cgroup *host.Cgroup, stat []byte) *host.MemoryLimit {
	// The hierarchical limit tells of ancestors that a container cannot see.
	return tighterMemory(
		memoryLimit(cgroup, d.number("memory.limit_in_bytes")),
		memoryLimit(cgroup, counterIn(stat, "hierarchical_memory_limit")))
}

func (d cgroupDir) file(name string) []byte {
	data, err := readFile(filepath.Join(string(d), name))
	if err != nil {
		return nil
	}
	return data
}

// number is nil for "max" and "-1", which mean no limit.
func (d cgroupDir) number(name string) *uint64 {
	field, _ := nextField(d.file(name))
	return optional(parseUint(field))
}

// counterIn finds a number in a file of "key value" lines.
func counterIn(data []byte, name string) *uint64 {
	for key, value := range keyValues(data, ' ') {
		if string(key) == name {
			return optional(parseUint(value))
		}
	}
	return nil
}

func durationOf(count *uint64, unit time.Duration) *time.Duration {
	if count == nil || *count > uint64(math.MaxInt64/unit) {
		return nil
	}
	return new(time.Duration(*count) * unit)
}

func parseThrottling(stat []byte, timeKey string, unit time.Duration) *host.Throttling {
	periods, throttled := counterIn(stat, "nr_periods"), counterIn(stat, "nr_throttled")
	lost := durationOf(counterIn(stat, timeKey), unit)
	if periods == nil || throttled == nil || lost == nil {
		return nil
	}
	return &host.Throttling{Periods: *periods, ThrottledPeriods: *throttled, ThrottledTime: *lost}
}

// workingSet leaves out the cache that the kernel drops before it kills anything.
func workingSet(usage, inactiveFile *uint64) *uint64 {
	if usage == nil || inactiveFile == nil {
		return nil
	}
	return new(*usage - min(*usage, *inactiveFile))
}

func cpuLimit(path string, quota, period *uint64) *host.CPULimit {
	if quota == nil || period == nil || *quota == 0 || *quota > math.MaxInt64 || *period == 0 {
		return nil
	}
	return &host.CPULimit{Path: path, CPUs: float64(*quota) / float64(*period)}
}

func memoryLimit(cgroup *host.Cgroup, limit *uint64) *host.MemoryLimit {
	if limit == nil || *limit >= noMemoryLimit {
		return nil
	}
	return &host.MemoryLimit{Path: cgroup.Path, LimitBytes: *limit, WorkingSetBytes: cgroup.WorkingSetBytes}
}

// tightest combines a cgroup's own limits with those above it. Of equal memory or
// task limits the ancestor's is reached first, as more counts against it; of equal
// quotas the cgroup's own is kept, as its throttling is counted against that.
func tightest(above, own host.CgroupLimits) host.CgroupLimits {
	limits := above
	if own.CPU != nil && (above.CPU == nil || own.CPU.CPUs <= above.CPU.CPUs) {
		limits.CPU = own.CPU
	}
	if own.Tasks != nil && (above.Tasks == nil || own.Tasks.Max < above.Tasks.Max) {
		limits.Tasks = own.Tasks
	}
	limits.Memory = tighterMemory(above.Memory, own.Memory)
	return limits
}

func tighterMemory(above, own *host.MemoryLimit) *host.MemoryLimit {
	if own != nil && (above == nil || own.LimitBytes < above.LimitBytes) {
		return own
	}
	return above
}
