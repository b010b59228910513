package diagnose

import "time"

const (
	kib = 1 << 10
	mib = 1 << 20
)

// Every threshold, by resource. docs/diagnosis.md states each one; a test keeps the two in step.
const (
	hogPercent          = 75 // of one CPU, used or waited for
	hogMinPercent       = 4  // really used, by like processes together
	hogSharePercent     = 25 // of what the strongest hog gets
	hogThreadsPercent   = 10 // really used, before the waits of several threads are added up
	hogMinBurst         = 200 * time.Microsecond
	waitPercent         = 25
	unseenWaitPercent   = 50 // when no rival can be seen
	rivalPercent        = 2
	rivalsPercent       = 20 // together
	cpuStallPercent     = 75
	throttledPercent    = 25
	throttledMinPeriods = 3
	stormPerSecond      = 5000
	stormMinPerSecond   = 250 // for a process to count toward its like

	growthBytesPerSecond = 128 * kib
	growthMinBytes       = 1 * mib
	growthMinLooks       = 5
	growthFallPercent    = 50 // the deepest fall, against the growth
	growthStepPercent    = 80 // the steepest quarter of the window, against the growth
	growthUrgent         = 5 * time.Minute
	hostMemoryPercent    = 90
	cgroupMemoryPercent  = 85
	memoryStallPercent   = 10
	swapBytesPerSecond   = 2 * mib
	oomHorizon           = 15 * time.Minute

	zombieCount        = 2
	stuckWakesPerSec   = 2
	countPercent       = 80 // of a limit on descriptors or tasks
	descriptorMinLimit = 16 // sandboxes set lower limits, to be at them
	taskMinLimit       = 4

	fullPercent           = 90
	deletedBytes          = 8 * mib
	deletedPercent        = 5 // of a file system too small for deletedBytes to matter
	deletedMinBytes       = 256 * kib
	heavyBytesPerSecond   = 10 * mib
	busyDevicePercent     = 30
	busyMinBytesPerSecond = 256 * kib
	deviceSharePercent    = 10 // of a busy device's traffic
	saturatedDiskPercent  = 90
	unknownBacklog        = 128 // the smallest usual default
	closeWaitCount        = 10
	lossMinCount          = 10
	interfaceErrorPercent = 0.1
	lossPercent           = 2 // packets dropped, or segments sent again

	// criticalPercent of any limit makes a finding critical.
	criticalPercent = 95
)
