package procfs

import (
	"cmp"
	"errors"

	"golang.org/x/sys/unix"

	"oslens.invalid/oslens.git/core/host"
	"oslens.invalid/oslens.git/infrastructure/internal/mounts"
)

func statfsUsage(path string) (*host.FileSystemUsage, error) {
	var s unix.Statfs_t
	err := unix.Statfs(path, &s)
	for errors.Is(err, unix.EINTR) {
		err = unix.Statfs(path, &s)
	}
	if err != nil {
		return nil, err
	}
	// Blocks are counted in fragments. Bsize is only the best size for a transfer.
	unit := uint64(cmp.Or(s.Frsize, s.Bsize))
	return mounts.Usage(s.Blocks*unit, s.Bfree*unit, s.Bavail*unit, s.Files, s.Ffree), nil
}

// isLiveProc reports whether path is in a running kernel's /proc, not in a copy.
func isLiveProc(path string) bool {
	var s unix.Statfs_t
	return unix.Statfs(path, &s) == nil && s.Type == unix.PROC_SUPER_MAGIC
}
