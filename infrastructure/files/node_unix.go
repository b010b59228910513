//go:build unix

package files

import (
	"time"

	"golang.org/x/sys/unix"

	"oslens.invalid/oslens.git/core/host"
)

// statAt looks at an entry of the directory open as fd, without following it.
//
//nolint:unconvert // the fields' types differ between platforms
func statAt(fd int, name string, into *node) error {
	var s unix.Stat_t
	if err := unix.Fstatat(fd, name, &s, unix.AT_SYMLINK_NOFOLLOW); err != nil {
		return err
	}
	*into = node{
		kind: kindOf(uint32(s.Mode)), links: uint32(s.Nlink), size: s.Size, diskBytes: int64(s.Blocks) * 512,
		id:       host.FileID{Device: uint64(s.Dev), Inode: uint64(s.Ino)},
		modified: time.Unix(s.Mtim.Unix()),
		changed:  time.Unix(s.Ctim.Unix()),
	}
	return nil
}

func kindOf(mode uint32) kind {
	switch mode & unix.S_IFMT {
	case 0:
		return unknownKind
	case unix.S_IFREG:
		return regularKind
	case unix.S_IFDIR:
		return directoryKind
	case unix.S_IFLNK:
		return linkKind
	default:
		return specialKind
	}
}
