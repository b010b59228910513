package host

import "context"

//go:generate go run go.uber.org/mock/mockgen@v0.6.0 -source=scan.go -destination=hostmock/scan.go -package=hostmock

// ScanSource adds up directory trees inside the allowed roots.
type ScanSource interface {
	// Scan follows no symbolic link below the path and opens only directories.
	// Shortly before ctx's deadline it returns what it has. It fails with
	// ErrOutsideRoots, fs.ErrNotExist, fs.ErrPermission or ctx's error.
	Scan(ctx context.Context, request ScanRequest) (Scan, error)
}

// ScanRequest says what to scan and what to keep.
type ScanRequest struct {
	Path        string
	MaxDepth    int // 0 is the files directly in Path
	MaxFiles    int64
	Top         int // length of the rankings
	RankBy      Measure
	CrossMounts bool
	Progress    func(files int64) // may be nil; called from Scan's own goroutine
}

// Measure is the figure that a scan ranks by.
type Measure int

// The figures of a Tally.
const (
	BySize Measure = iota
	ByDisk
	ByFiles
)

// Tally adds up regular files. A file with several hard links is counted under
// each name, and its sizes under the first that the scan meets.
type Tally struct {
	Files     int64
	Bytes     int64 // the files' lengths
	DiskBytes int64 // allocated, as du counts: directories and links take space too
}

// Of returns the figure that measure names.
func (t Tally) Of(measure Measure) int64 {
	switch measure {
	case ByDisk:
		return t.DiskBytes
	case ByFiles:
		return t.Files
	default:
		return t.Bytes
	}
}

// NamedTally is the tally of a file, a directory or an extension.
type NamedTally struct {
	Name string
	Tally
}

// Scan is what a tree holds. Rankings are largest first, and paths are relative
// to Root, which is ".".
type Scan struct {
	Root        string // absolute, with links resolved
	Total       Tally
	Directories int64 // that were read

	Extensions         []NamedTally // ".log", in lower case; "" for none
	OtherExtensions    Tally        // small extensions, merged when there were too many to keep apart
	LargestFiles       []NamedTally
	LargestDirectories []NamedTally

	HitMaxFiles, HitDeadline bool
	HitMaxLinks              bool // too many hard links to remember: some may count twice

	TooDeep    Skipped // directories below MaxDepth that are not empty
	Mounts     Skipped // other file systems
	HungMounts Skipped // that were to be crossed and did not answer
	Unreadable Skipped

	SymbolicLinks int64
	SpecialFiles  int64 // FIFOs, sockets and devices
	ExtraLinks    int64 // further names of files that were already counted
}

// Skipped counts the paths that a scan left out for one reason.
type Skipped struct {
	Count    int64
	Examples []string // the first few
}
