package files

import (
	"golang.org/x/sys/windows"

	"oslens.invalid/oslens.git/core/host"
)

// stat looks at an entry without following it. Windows tells the allocated size
// and the number of links only to those who open the file, which a scan does not.
func (d directory) stat(name entryName, into *node) error {
	info, err := d.root.Lstat(name.String())
	if err != nil {
		return err
	}
	*into = node{
		kind: kindOfMode(info.Mode()), links: 1, size: info.Size(), diskBytes: info.Size(),
		modified: info.ModTime(), changed: info.ModTime(),
	}
	return nil
}

// identify is stat with everything that tells one file from another. A file that
// is locked against opening has no ID.
func (d directory) identify(name entryName, into *node) error {
	err := d.stat(name, into)
	if err == nil && into.kind == regularKind {
		into.id = d.fileID(name.String())
	}
	return err
}

func (d directory) fileID(name string) host.FileID {
	file, err := d.file(name)
	if err != nil {
		return host.FileID{}
	}
	defer file.Close()
	var info windows.ByHandleFileInformation
	if windows.GetFileInformationByHandle(windows.Handle(file.Fd()), &info) != nil {
		return host.FileID{}
	}
	return host.FileID{Device: uint64(info.VolumeSerialNumber), Inode: uint64(info.FileIndexHigh)<<32 | uint64(info.FileIndexLow)}
}
