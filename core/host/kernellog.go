package host

import (
	"context"
	"time"
)

//go:generate go run go.uber.org/mock/mockgen@v0.6.0 -source=kernellog.go -destination=hostmock/kernellog.go -package=hostmock

// KernelLogSource reads the kernel's ring buffer, without consuming it.
type KernelLogSource interface {
	// KernelLog returns the records that the kernel still holds, oldest first. It
	// fails with fs.ErrPermission where dmesg would, and with
	// errors.ErrUnsupported on other platforms and for a saved tree without a log.
	KernelLog(ctx context.Context) ([]KernelRecord, error)
}

// KernelRecord is one message of the kernel.
type KernelRecord struct {
	Sequence uint64    // grows by one with each record of a boot
	Time     time.Time // zero when the time of boot is unknown
	Level    int       // as in syslog: 0 is an emergency, 7 is debugging
	Message  string    // not redacted
}
