package footprint

import (
	"fmt"
	"os"
	"strings"
	"syscall"
)

// findProgramPages returns a function that unmaps the program's own code and
// constants. The kernel maps these in large runs around each page touched, so
// nearly all of the binary counts as resident although little is in use. They
// stay in the page cache, and come back as they are needed.
func findProgramPages() (unmap func()) {
	program, _ := os.Executable()
	smaps, _ := os.ReadFile("/proc/self/smaps") // without it nothing is unmapped
	type span struct{ start, end uintptr }
	var clean []span
	var candidate span
	for line := range strings.Lines(string(smaps)) {
		switch {
		case strings.HasSuffix(line, " "+program+"\n"):
			var mode string
			if _, err := fmt.Sscanf(line, "%x-%x %s", &candidate.start, &candidate.end, &mode); err != nil || strings.Contains(mode, "w") {
				candidate = span{}
			}
		case strings.HasPrefix(line, "Anonymous:"), strings.HasPrefix(line, "Swap:"):
			// A page that a loader or debugger has written to would lose the change.
			if !strings.HasSuffix(line, " 0 kB\n") {
				candidate = span{}
			}
		case strings.HasPrefix(line, "VmFlags:") && candidate != span{}:
			clean, candidate = append(clean, candidate), span{}
		}
	}
	return func() {
		for _, s := range clean {
			_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, s.start, s.end-s.start, syscall.MADV_DONTNEED)
		}
	}
}
