package procfs

import (
	"bytes"
	"context"
	"math"
	"strings"
	"time"

	"oslens.invalid/oslens.git/core/host"
	"oslens.invalid/oslens.git/infrastructure/internal/blockdev"
)

// Disks implements host.DiskSource.
func (s *source) Disks(context.Context) ([]host.Disk, error) {
	data, err := readFile(s.procPath("diskstats"))
	if err != nil {
		return nil, err
	}
	disks := blockdev.Whole(parseDiskstats(data))
	for i, disk := range disks {
		if strings.HasPrefix(disk.Name, "dm-") {
			disks[i].Label, _ = readText(s.sysPath("block", disk.Name, "dm", "name"))
		}
	}
	return disks, nil
}

// parseDiskstats reads lines of 14 columns, 18 since Linux 4.18 and 20 since 5.5.
// prometheus/procfs gives up the whole file for one line that it cannot read.
func parseDiskstats(data []byte) []host.Disk {
	const sectorBytes = 512 // whatever the device's own sectors are
	var disks []host.Disk
	for line := range bytes.Lines(data) {
		fields := bytes.Fields(line)
		if len(fields) < 14 {
			continue
		}
		var n []uint64
		for _, field := range fields[3:] {
			value, ok := parseUint(field)
			if !ok {
				break
			}
			n = append(n, value)
		}
		if len(n) < 11 {
			continue
		}
		requests := func(at int) host.DiskRequests {
			return host.DiskRequests{Count: n[at], Merged: &n[at+1], Bytes: n[at+2] * sectorBytes, Time: diskTime(n[at+3])}
		}
		disk := host.Disk{
			Name: string(fields[2]), Reads: requests(0), Writes: requests(4),
			InFlight: &n[8], BusyTime: diskTime(n[9]), QueueTime: diskTime(n[10]),
		}
		if len(n) >= 15 {
			disk.Discards = new(requests(11))
		}
		if len(n) >= 17 {
			disk.Flushes = &host.DiskRequests{Count: n[15], Time: diskTime(n[16])}
		}
		disks = append(disks, disk)
	}
	return disks
}

func diskTime(milliseconds uint64) *time.Duration {
	return optional(time.Duration(milliseconds)*time.Millisecond, milliseconds <= math.MaxInt64/uint64(time.Millisecond))
}
