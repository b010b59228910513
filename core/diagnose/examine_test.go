package diagnose

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"oslens.invalid/oslens.git/core/host"
)

func TestAHealthyMachine(t *testing.T) {
	report := newWorld(3).examine(t)
	assert.Equal(t, healthy, report.Status)
	assert.Len(t, report.Checked, len(rules()))
	assert.Equal(t, "Nothing wrong was found: the CPUs were 0% busy and 25% of memory is in use.", report.Headline)
}

func TestFindingsOfOneCauseAreNeighbours(t *testing.T) {
	w := newWorld(3)
	w.add(10, actor{name: "logger", written: 50 * mib})
	w.add(11, actor{name: "miner", cpu: 100})
	w.add(12, actor{name: "proxy", fds: 1024})
	w.mount("/var", 100)
	w.DeletedFiles.Value[10] = []host.Descriptor{{Target: "/var/a", SizeBytes: new(uint64(gib))}}

	report := w.examine(t)
	assert.Equal(t, []string{"filesystem_full! /var", "deleted_open_files! 10 /var", "heavy_io! 10", "fd_exhaustion! 12", "cpu_hog 11"}, verdict(report))
	assert.Equal(t, critical, report.Status)
	assert.Contains(t, report.Headline, "/var is 100% full")
	assert.Contains(t, report.Headline, "cpu_hog (miner, PID 11)")
}

func TestASecretInANameIsRedacted(t *testing.T) {
	w := newWorld(3)
	w.addMany(10, 2, actor{name: "mysql -phunter2", cpu: 50, wait: 50})
	report := w.examine(t)
	encoded, err := json.Marshal(report)
	require.NoError(t, err)
	assert.Contains(t, string(encoded), `"rivals":[{"pid":11,"name":"mysql -p[redacted]"`)
	assert.NotContains(t, string(encoded)+report.Headline, "hunter2")
}

func TestManyOfOneKindCrowdOutNoOther(t *testing.T) {
	w := newWorld(3)
	for i := range 50 {
		w.mount(fmt.Sprint("/mnt/", i), 100)
	}
	w.add(10, actor{cpu: 100})
	report := w.examine(t)
	assert.Len(t, report.Findings, maxFindings)
	assert.Contains(t, verdict(report), "cpu_hog 10")
	assert.Equal(t, 41, report.Omitted)
	assert.Contains(t, report.Remarks[0], "filesystem_full (/mnt/9)")
}

func TestWhatCannotBeSeenIsNotHealthy(t *testing.T) {
	for name, test := range map[string]struct {
		spoil  func(*world)
		kind   Kind
		reason string
	}{
		"hidepid":        {func(w *world) { w.Closing.Processes.Value.Hidden = true }, "zombies", "hidden"},
		"no processes":   {func(w *world) { w.Opening.Processes.Err = errors.New("boom") }, "cpu_hog", "boom"},
		"a saved copy":   {(*world).freeze, "memory_growth", "did not move"},
		"foreign I/O":    {func(w *world) { w.Closing.Processes.Value.Processes[0].IO = nil }, "heavy_io", "1 of 1 process"},
		"foreign files":  {func(w *world) { clear(w.DeletedFiles.Value) }, "deleted_open_files", "1 of 1 process"},
		"too few looks":  {func(w *world) { w.Traces[1].Glances = w.Traces[1].Glances[:2] }, "memory_growth", "samples"},
		"no cgroups":     {func(w *world) { w.Closing.Cgroups.Err = errors.ErrUnsupported }, "cpu_throttled", "unsupported"},
		"closed sockets": {func(w *world) { w.Closing.Sockets.Err = fs.ErrPermission }, "socket_leak", "may not read"},
		"undated kills":  {func(w *world) { w.kills("", 3, 3) }, "oom_kill", "3 kills since boot"},
		"a hung mount":   {func(w *world) { *w.mount("/a", 0) = host.FileSystem{Mountpoint: "/a", Err: host.ErrHungMount} }, "inodes_full", "/a"},
		"no schedstat":   {func(w *world) { w.add(10, actor{cpu: 30}).Last.Value.Threads[0].RunDelay = nil }, "cpu_contention", "1 of 2 processes"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(3)
			test.spoil(w)
			report, reasons := w.examine(t), map[Kind]string{}
			for _, unchecked := range report.Unchecked {
				reasons[unchecked.Kind] = unchecked.Reason
			}
			assert.Contains(t, reasons[test.kind], test.reason)
			assert.NotContains(t, report.Checked, test.kind)
			assert.Contains(t, report.Headline, "could not be checked")
		})
	}
}
