package gopsutil

import (
	"context"
	"maps"
	"runtime"
	"slices"
	"time"

	"github.com/shirou/gopsutil/v4/disk"

	"oslens.invalid/oslens.git/core/host"
	"oslens.invalid/oslens.git/infrastructure/internal/blockdev"
)

// Disks implements host.DiskSource.
func (*source) Disks(ctx context.Context) ([]host.Disk, error) {
	//nolint:staticcheck // gopsutil chose the key; without it, Windows gives whole seconds
	ctx = context.WithValue(ctx, disk.WillBeDeletedOptInWindowsIOTimeMs, true)
	counters, err := disk.IOCountersWithContext(ctx)
	if err != nil {
		return nil, err
	}
	milliseconds := func(n uint64) *time.Duration { return new(time.Duration(n) * time.Millisecond) }
	disks := make([]host.Disk, 0, len(counters))
	for _, name := range slices.Sorted(maps.Keys(counters)) {
		c := counters[name]
		d := host.Disk{
			Name:   name,
			Reads:  host.DiskRequests{Count: c.ReadCount, Bytes: c.ReadBytes, Time: milliseconds(c.ReadTime)},
			Writes: host.DiskRequests{Count: c.WriteCount, Bytes: c.WriteBytes, Time: milliseconds(c.WriteTime)},
		}
		// Elsewhere these are 0 or, like the busy time on macOS, a sum that means something else.
		if runtime.GOOS == "linux" {
			d.Reads.Merged, d.Writes.Merged = &c.MergedReadCount, &c.MergedWriteCount
			d.BusyTime, d.QueueTime, d.InFlight = milliseconds(c.IoTime), milliseconds(c.WeightedIO), &c.IopsInProgress
		}
		disks = append(disks, d)
	}
	return blockdev.Whole(disks), nil
}
