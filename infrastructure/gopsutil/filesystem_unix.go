//go:build unix

package gopsutil

import "golang.org/x/sys/unix"

// deviceNumberAt tells which mount points show the same file system; gopsutil does not.
func deviceNumberAt(path string) uint64 {
	var s unix.Stat_t
	if unix.Stat(path, &s) != nil {
		return 0
	}
	return uint64(s.Dev) //nolint:unconvert // its type differs between platforms
}
