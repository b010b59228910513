//go:build !linux

package procfs

import (
	"errors"

	"oslens.invalid/oslens.git/core/host"
)

func statfsUsage(string) (*host.FileSystemUsage, error) { return nil, errors.ErrUnsupported }

func isLiveProc(string) bool { return false }
