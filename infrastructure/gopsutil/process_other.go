//go:build !linux

package gopsutil

import (
	"context"
	"errors"
	"fmt"

	"oslens.invalid/oslens.git/core/host"
)

var errLinuxOnly = fmt.Errorf("they can be read on Linux only: %w", errors.ErrUnsupported)

func fillPlatform(context.Context, *host.Process, host.ProcessFields) {}

func (*source) Mappings(context.Context, int) (host.Mappings, error) {
	return host.Mappings{Source: sourceName}, errLinuxOnly
}

// Descriptors is not tried on Windows either, where gopsutil duplicates the process's handles and may hang on one.
func (*source) Descriptors(context.Context, int) ([]host.Descriptor, error) { return nil, errLinuxOnly }
