package files

import (
	"time"

	"oslens.invalid/oslens.git/core/host"
)

// kind is what a directory entry is.
type kind uint8

const (
	unknownKind kind = iota // the listing does not say
	regularKind
	directoryKind
	linkKind
	specialKind
)

// node is what stat says about a directory entry.
type node struct {
	kind              kind
	links             uint32
	size, diskBytes   int64
	id                host.FileID
	modified, changed time.Time
}

func (n node) state(path string) host.FileState {
	return host.FileState{Path: path, SizeBytes: n.size, ModifiedAt: n.modified, ChangedAt: n.changed, ID: n.id}
}

// entryName is a name followed by a NUL, as the kernel gives and takes it, so
// that a scan allocates nothing for each file.
type entryName []byte

func nameOf(name string) entryName { return append(entryName(name), 0) }

func (n entryName) bytes() []byte  { return n[:len(n)-1] }
func (n entryName) String() string { return string(n.bytes()) }
