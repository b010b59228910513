package incidents

import (
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// cgroup is a child of the test's own, which holds only what the test puts there.
type cgroup struct{ path, dir string }

// limit is a file of a cgroup, and what to write to it.
type limit struct{ file, value string }

// stageCgroup sets those of the limits that this version of cgroups has, and skips the test if it has none.
func stageCgroup(t *testing.T, controller string, limits ...limit) cgroup {
	t.Helper()
	mount, own := ownCgroup(t, controller)
	dir, err := os.MkdirTemp(filepath.Join(mount, own), "oslens-test-") //nolint:usetesting // Making the directory makes the cgroup.
	if err != nil {
		t.Skipf("no cgroup can be made here: %v", err)
	}
	c := cgroup{path.Join(own, filepath.Base(dir)), dir}
	t.Cleanup(func() { assert.Eventually(t, c.remove, 10*time.Second, 10*time.Millisecond, "%s is left behind", dir) })
	limits = slices.DeleteFunc(limits, func(l limit) bool { return unix.Access(filepath.Join(dir, l.file), unix.W_OK) != nil })
	if len(limits) == 0 {
		t.Skipf("the %s controller is not delegated to %s", controller, own)
	}
	for _, l := range limits {
		require.NoError(t, os.WriteFile(filepath.Join(dir, l.file), []byte(l.value), 0))
	}
	return c
}

func ownCgroup(t *testing.T, controller string) (mount, own string) {
	t.Helper()
	membership, err := os.ReadFile("/proc/self/cgroup")
	require.NoError(t, err)
	mount = "/sys/fs/cgroup"
	for line := range strings.Lines(string(membership)) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if slices.Contains(strings.Split(fields[1], ","), controller) {
			return filepath.Join(mount, controller), fields[2]
		}
		if fields[1] == "" {
			own = fields[2]
		}
	}
	if unix.Access(filepath.Join(mount, "cgroup.controllers"), unix.F_OK) != nil {
		t.Skipf("no %s controller is mounted", controller)
	}
	return mount, own
}

// remove ends what the staged processes have left in the cgroup.
func (c cgroup) remove() bool {
	members, _ := os.ReadFile(filepath.Join(c.dir, "cgroup.procs"))
	for member := range strings.FieldsSeq(string(members)) {
		if pid, err := strconv.Atoi(member); err == nil && pid > 1 {
			_ = unix.Kill(pid, unix.SIGKILL)
		}
	}
	return os.Remove(c.dir) == nil
}

// around makes a command start inside the cgroup.
func (c cgroup) around(command *exec.Cmd) *exec.Cmd {
	enter := []string{"-c", `echo $$ > "$0/cgroup.procs" && exec "$@"`, c.dir, command.Path}
	return exec.Command("sh", append(enter, command.Args[1:]...)...)
}
