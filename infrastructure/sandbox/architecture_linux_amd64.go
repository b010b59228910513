package sandbox

import "golang.org/x/sys/unix"

const architecture = unix.AUDIT_ARCH_X86_64

// architectureRules covers the older calls that arm64 never had.
func architectureRules() []rule {
	return append(allowAll(unix.SYS_STAT, unix.SYS_LSTAT, unix.SYS_ACCESS, unix.SYS_READLINK, unix.SYS_POLL, unix.SYS_TIME, unix.SYS_ARCH_PRCTL),
		allow(unix.SYS_OPEN, argument(1).lacks(writingFlags)))
}
