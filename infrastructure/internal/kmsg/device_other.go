//go:build !linux

package kmsg

import (
	"context"
	"errors"
	"fmt"

	"oslens.invalid/oslens.git/core/host"
)

// KernelLog fails: other systems give their kernel's log only through a program.
func (Device) KernelLog(context.Context) ([]host.KernelRecord, error) {
	return nil, fmt.Errorf("it can be read on Linux only: %w", errors.ErrUnsupported)
}
