package procfs

import (
	"bytes"
	"iter"
	"slices"
	"strings"

	"oslens.invalid/oslens.git/core/host"
)

// memberships yields the controllers and the path of each line of
// /proc/PID/cgroup. The version 2 line has no controllers.
func memberships(data []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(controllers, path []byte) bool) {
		for line := range bytes.Lines(data) {
			_, rest, _ := bytes.Cut(bytes.TrimSuffix(line, []byte("\n")), []byte(":"))
			controllers, path, _ := bytes.Cut(rest, []byte(":"))
			if bytes.HasPrefix(path, []byte("/")) && !yield(controllers, bytes.TrimSuffix(path, []byte(" (deleted)"))) {
				return
			}
		}
	}
}

// cgroupPathIn picks from /proc/PID/cgroup the path that says most: one that
// names a container, else one that names a service, else the deepest.
func cgroupPathIn(data []byte) string {
	var best []byte
	for _, path := range memberships(data) {
		if best == nil || !bytes.Equal(path, best) && slices.Compare(specificity(path), specificity(best)) > 0 {
			best = path
		}
	}
	return string(best)
}

func specificity(path []byte) []int {
	workload := host.WorkloadOf(string(path))
	return []int{min(len(workload.Container), 1), min(len(workload.Service), 1), bytes.Count(path, []byte("/")), len(path)}
}

// pathInTree gives a process's path in one tree, or "/" if the file does not say.
func pathInTree(data []byte, tree cgroupTree) string {
	for controllers, path := range memberships(data) {
		if tree.unified && len(controllers) == 0 || slices.ContainsFunc(strings.Split(string(controllers), ","), tree.has) {
			return string(path)
		}
	}
	return "/"
}
