package procfs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"

	"oslens.invalid/oslens.git/core/host"
)

const (
	// maxReaders leaves the other CPUs of a large machine to its own work.
	maxReaders = 4
	// batchSize is how many processes a reader takes at a time.
	batchSize = 32
)

func (s *source) Processes(ctx context.Context, want host.ProcessFields) (host.ProcessTable, error) {
	reading, err := s.beginReading(ctx, want)
	if err != nil {
		return host.ProcessTable{}, err
	}
	defer reading.tree.dir.Close()
	pids, err := reading.tree.numbered(".")
	if err != nil {
		return host.ProcessTable{}, fmt.Errorf("list %s: %w", s.procRoot, err)
	}
	var (
		processes       = make([]host.Process, len(pids))
		next, forbidden atomic.Int64
		readers         sync.WaitGroup
	)
	for range min(runtime.GOMAXPROCS(0), maxReaders, 1+len(pids)/batchSize) {
		readers.Go(func() {
			reader := pidReader{pidReading: reading}
			for ctx.Err() == nil {
				first := int(next.Add(batchSize)) - batchSize
				if first >= len(pids) {
					return
				}
				for i := first; i < min(first+batchSize, len(pids)); i++ {
					if err := reader.read(pids[i], &processes[i]); errors.Is(err, fs.ErrPermission) {
						forbidden.Add(1)
					}
				}
			}
		})
	}
	readers.Wait()
	table := host.ProcessTable{
		Processes: slices.DeleteFunc(processes, func(p host.Process) bool { return p.PID == 0 }),
		Forbidden: int(forbidden.Load()),
	}
	table.Gone = len(pids) - len(table.Processes) - table.Forbidden
	if reading.tree.live {
		self, _ := os.Readlink(s.procPath("self"))
		table.SelfPID, _ = strconv.Atoi(self)
		table.Hidden = s.hidesProcesses(reading.tree)
	}
	return table, ctx.Err()
}

func (s *source) Process(ctx context.Context, pid int, want host.ProcessFields) (host.Process, error) {
	reading, err := s.beginReading(ctx, want)
	if err != nil {
		return host.Process{}, err
	}
	defer reading.tree.dir.Close()
	reader := pidReader{pidReading: reading}
	// A thread's number opens too, though /proc does not list it.
	if leader, ok := parseInt(firstValue(reader.file(strconv.Itoa(pid), "status"), ':', "Tgid")); ok && leader != pid && reading.tree.live {
		return host.Process{}, fmt.Errorf("PID %d: %w: it is a thread of PID %d", pid, host.ErrNoProcess, leader)
	}
	var process host.Process
	if err := reader.read(pid, &process); err != nil && (!isGone(err) || !reader.readWithoutStat(pid, &process)) {
		return host.Process{}, s.processError(reading.tree, pid, err)
	}
	return process, ctx.Err()
}

// processError words the failure to read one of a process's files.
func (s *source) processError(tree pidTree, pid int, err error) error {
	switch {
	case !isGone(err):
		return fmt.Errorf("PID %d: %w", pid, err)
	case tree.live && s.hidesProcesses(tree):
		return fmt.Errorf("PID %d: %w, or it is another user's and /proc is mounted with hidepid", pid, host.ErrNoProcess)
	}
	return fmt.Errorf("PID %d: %w", pid, host.ErrNoProcess)
}

// missingFileError is like processError, for a file that a living process may lack.
func (s *source) missingFileError(tree pidTree, pid int, name string, err error) error {
	if errors.Is(err, fs.ErrNotExist) && tree.exists(pid) {
		return fmt.Errorf("PID %d has no %s in %s: %w", pid, name, s.procRoot, errors.ErrUnsupported)
	}
	return s.processError(tree, pid, err)
}

func isGone(err error) bool { return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ESRCH) }

// hidesProcesses looks at PID 1, which always exists: hidepid hides it unless it is this user's own.
func (s *source) hidesProcesses(tree pidTree) bool {
	owner, _, visible := tree.ownerAndSize("1")
	return !visible || owner != 0 && int(owner) == os.Geteuid() && s.mountedWithHidepid()
}
