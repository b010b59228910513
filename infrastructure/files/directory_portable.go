//go:build !linux || portable

package files

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// directory is an open directory, on os.Root, which lets no link lead out of it.
// The build tag "portable" selects it on Linux too, so that it can be tested there.
type directory struct {
	root    *os.Root
	listing *os.File
}

// enter opens a place for looking up names in it.
func enter(at place) (directory, error) {
	top, err := os.OpenRoot(at.root.path)
	if err != nil {
		return directory{}, err
	}
	defer top.Close()
	if info, err := top.Stat("."); err != nil || !os.SameFile(info, at.root.info) {
		return directory{}, errors.New("its root has been replaced since the server started")
	}
	relative, err := filepath.Rel(at.root.path, at.path)
	if err != nil {
		return directory{}, err
	}
	return directory{root: top}.subdirectory(relative)
}

func (d directory) close() {
	d.listing.Close()
	d.root.Close()
}

// subdirectory opens a directory in d for listing.
func (d directory) subdirectory(name string) (directory, error) {
	// The final dot has name opened as a directory, so a FIFO there cannot block.
	root, err := d.root.OpenRoot(name + separator + ".")
	if err != nil {
		return directory{}, err
	}
	listing, err := root.Open(".")
	if err != nil {
		root.Close()
		return directory{}, err
	}
	return directory{root, listing}, nil
}

// file opens a file in d for reading, without waiting if it has become a FIFO.
func (d directory) file(name string) (*os.File, error) {
	return d.root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

// list visits some more of d's entries, and reports whether there were any.
func (d directory) list(_ []byte, visit func(entryName, kind)) (more bool, err error) {
	entries, err := d.listing.ReadDir(batchEntries)
	for _, entry := range entries {
		visit(nameOf(entry.Name()), kindOfMode(entry.Type()))
	}
	if errors.Is(err, io.EOF) {
		return false, nil
	}
	return err == nil, err
}

func kindOfMode(mode fs.FileMode) kind {
	switch {
	case mode.IsRegular():
		return regularKind
	case mode.IsDir():
		return directoryKind
	case mode&fs.ModeSymlink != 0:
		return linkKind
	default:
		return specialKind
	}
}

func (d directory) glance(name entryName, into *node) error { return d.stat(name, into) }

func (directory) isKernelView() bool { return false }
