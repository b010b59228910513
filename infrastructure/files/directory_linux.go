//go:build !portable

package files

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"oslens.invalid/oslens.git/core/host"
)

// directory is an open directory. It is written on system calls because a scan
// through package os takes half as long again as du, and this takes about half.
type directory struct{ fd int }

const (
	toSearch = unix.O_PATH | unix.O_DIRECTORY
	toList   = unix.O_RDONLY | unix.O_DIRECTORY
)

// enter opens a place for looking up names in it. It walks down from "/" one name
// at a time and follows no link, not even in the path of the root itself.
func enter(at place) (directory, error) {
	top, names := split(at.path)
	fd, err := openAt(unix.AT_FDCWD, top, toSearch)
	for _, name := range names {
		if err != nil {
			break
		}
		parent := fd
		fd, err = openAt(parent, name, toSearch)
		unix.Close(parent)
	}
	return directory{fd}, err
}

func openAt(parent int, name string, flags int) (int, error) {
	for {
		fd, err := unix.Openat(parent, name, flags|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
		if errors.Is(err, unix.ELOOP) {
			return fd, errChanged
		}
		if !errors.Is(err, unix.EINTR) {
			return fd, err
		}
	}
}

func (d directory) close() { unix.Close(d.fd) }

// subdirectory opens a directory in d for listing.
func (d directory) subdirectory(name string) (directory, error) {
	fd, err := openAt(d.fd, name, toList)
	return directory{fd}, err
}

// file opens a file in d for reading, without waiting if it has become a FIFO.
func (d directory) file(name string) (*os.File, error) {
	fd, err := openAt(d.fd, name, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_NOCTTY)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), name), nil
}

// list visits some more of d's entries, and reports whether there were any. The
// names are valid only during the visit.
func (d directory) list(buffer []byte, visit func(entryName, kind)) (more bool, err error) {
	const lengthAt, typeAt, nameAt = 16, 18, 19 // in struct linux_dirent64
	n, err := unix.Getdents(d.fd, buffer)
	if errors.Is(err, unix.EINTR) {
		return true, nil
	}
	if err != nil {
		return false, err
	}
	for records := buffer[:n]; len(records) > 0; {
		length := binary.NativeEndian.Uint16(records[lengthAt:])
		name := records[nameAt:length]
		name = name[:bytes.IndexByte(name, 0)+1]
		if string(name) != ".\x00" && string(name) != "..\x00" {
			visit(name, kindOf(uint32(records[typeAt])<<12))
		}
		records = records[length:]
	}
	return n > 0, nil
}

// stat looks at an entry without following it.
func (d directory) stat(name entryName, into *node) error { return d.statx(name, 0, into) }

// identify is stat with everything that tells one file from another.
func (d directory) identify(name entryName, into *node) error { return d.stat(name, into) }

// glance is stat from the kernel's cache, so that it does not wait for a hung
// network mount that the entry may turn out to be.
func (d directory) glance(name entryName, into *node) error {
	return d.statx(name, unix.AT_STATX_DONT_SYNC, into)
}

const asItIs = unix.AT_SYMLINK_NOFOLLOW | unix.AT_NO_AUTOMOUNT

func (d directory) statx(name entryName, flags uintptr, into *node) error {
	var s unix.Statx_t
	errno := unix.EINTR
	for errno == unix.EINTR {
		_, _, errno = unix.Syscall6(unix.SYS_STATX, uintptr(d.fd), uintptr(unsafe.Pointer(&name[0])),
			flags|asItIs, unix.STATX_BASIC_STATS|unix.STATX_BTIME, uintptr(unsafe.Pointer(&s)), 0)
	}
	if errno == unix.ENOSYS || errno == unix.EPERM { // before Linux 4.11, or under an old container runtime
		return statAt(d.fd, name.String(), into)
	}
	if errno != 0 {
		return errno
	}
	*into = node{
		kind: kindOf(uint32(s.Mode)), links: s.Nlink, size: int64(s.Size), diskBytes: int64(s.Blocks) * 512,
		id:       host.FileID{Device: unix.Mkdev(s.Dev_major, s.Dev_minor), Inode: s.Ino},
		modified: time.Unix(s.Mtime.Sec, int64(s.Mtime.Nsec)),
		changed:  time.Unix(s.Ctime.Sec, int64(s.Ctime.Nsec)),
	}
	if s.Mask&unix.STATX_BTIME != 0 {
		into.id.Born = s.Btime.Sec*1e9 + int64(s.Btime.Nsec)
	}
	return nil
}

// isKernelView reports whether d shows the kernel's state as files. Their sizes
// mean nothing, and reading them can reveal secrets or consume events.
func (d directory) isKernelView() bool {
	var s unix.Statfs_t
	if unix.Fstatfs(d.fd, &s) != nil {
		return false
	}
	switch uint32(s.Type) {
	case unix.PROC_SUPER_MAGIC, unix.SYSFS_MAGIC, unix.DEBUGFS_MAGIC, unix.TRACEFS_MAGIC, unix.SECURITYFS_MAGIC:
		return true
	}
	return false
}
