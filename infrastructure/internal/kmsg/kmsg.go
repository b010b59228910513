// Package kmsg reads the Linux kernel's log in the format of /dev/kmsg.
package kmsg

import (
	"strconv"
	"strings"
	"time"

	"oslens.invalid/oslens.git/core/host"
)

// Device implements host.KernelLogSource for the running kernel.
type Device struct{}

// Parse reads records such as "6,339,5140900,-;eth0: link up". It skips the
// indented lines of properties that may follow one. Without the time of boot,
// records have no time.
func Parse(text string, boot time.Time) []host.KernelRecord {
	var records []host.KernelRecord
	for line := range strings.Lines(text) {
		header, message, found := strings.Cut(strings.TrimSuffix(line, "\n"), ";")
		fields := strings.SplitN(header, ",", 4)
		if !found || len(fields) < 3 {
			continue
		}
		priority, priorityErr := strconv.ParseUint(fields[0], 10, 16)
		sequence, sequenceErr := strconv.ParseUint(fields[1], 10, 63)
		microseconds, timeErr := strconv.ParseUint(fields[2], 10, 53)
		if priorityErr != nil || sequenceErr != nil || timeErr != nil {
			continue
		}
		record := host.KernelRecord{Sequence: sequence, Level: int(priority & 7), Message: unescape(message)}
		if !boot.IsZero() {
			record.Time = boot.Add(time.Duration(microseconds) * time.Microsecond)
		}
		records = append(records, record)
	}
	return records
}

// unescape undoes the kernel's \xNN, which it writes for every byte outside
// printable ASCII and for the backslash.
func unescape(message string) string {
	if !strings.Contains(message, `\x`) {
		return message
	}
	plain, err := strconv.Unquote(`"` + strings.ReplaceAll(message, `"`, `\"`) + `"`)
	if err != nil {
		return message
	}
	return plain
}
