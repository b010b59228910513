package kmsg

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sys/unix"

	"oslens.invalid/oslens.git/core/host"
)

const (
	devicePath  = "/dev/kmsg"
	recordBytes = 8192 // the kernel refuses a read into less than the record
	// maxRecords ends the reading of a log that grows as fast as it is read.
	maxRecords = 1 << 20
)

// KernelLog reads the device with plain system calls: an os.File would wait for
// the next record instead of reporting the end.
func (Device) KernelLog(ctx context.Context) ([]host.KernelRecord, error) {
	fd, err := unix.Open(devicePath, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", devicePath, err)
	}
	defer unix.Close(fd)
	boot := bootTime()
	buffer := make([]byte, recordBytes)
	var records []host.KernelRecord
	for len(records) < maxRecords && ctx.Err() == nil {
		n, err := unix.Read(fd, buffer)
		switch {
		case errors.Is(err, unix.EPIPE), errors.Is(err, unix.EINTR): // EPIPE: records were overwritten meanwhile
		case errors.Is(err, unix.EAGAIN), n == 0:
			return records, nil
		case err != nil:
			return nil, fmt.Errorf("%s: %w", devicePath, err)
		default:
			records = append(records, Parse(string(buffer[:n]), boot)...)
		}
	}
	return records, ctx.Err()
}

// bootTime counts back on the monotonic clock, which like the log's own stands
// still while the machine sleeps. Records since the last sleep get their true time.
func bootTime() time.Time {
	var awake unix.Timespec
	if unix.ClockGettime(unix.CLOCK_MONOTONIC, &awake) != nil {
		return time.Time{}
	}
	return time.Now().Round(0).Add(-time.Duration(awake.Nano()))
}
