package procfs

import "golang.org/x/sys/unix"

// isOwn reports whether d shows the server's own network namespace. Each namespace's
// files have inode numbers of their own, the same in every mount and under every
// PID; unlike ns/net, they can be compared without the right to trace a process.
func (d netDir) isOwn() bool {
	var theirs, ours unix.Stat_t
	return isLiveProc(string(d)) && unix.Stat(d.path("dev"), &theirs) == nil && unix.Stat("/proc/self/net/dev", &ours) == nil && theirs.Ino == ours.Ino
}
