package main

import (
	"errors"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

func init() {
	roles["neglect"] = neglect
	roles["crowd"] = crowd
	roles["vfork"] = vfork
	roles["spend-fds"] = spendDescriptors
}

// neglect COUNT leaves that many children dead and unreaped.
func neglect(args []string) (string, error) {
	return "", startChildren(args[0], func(pid int) error {
		return unix.Waitid(unix.P_PID, pid, new(unix.Siginfo), unix.WEXITED|unix.WNOWAIT, nil)
	}, "true")
}

// crowd COUNT [LIMIT] starts that many idle children, then sets its user's limit on tasks.
func crowd(args []string) (string, error) {
	err := startChildren(args[0], func(int) error { return nil }, "sleep", "600")
	if err != nil || len(args) == 1 {
		return "", err
	}
	return "", setLimit(unix.RLIMIT_NPROC, args[1])
}

// startChildren avoids os/exec, which would keep a descriptor for each.
func startChildren(count string, started func(pid int) error, command ...string) error {
	n, err := strconv.Atoi(count)
	path, pathErr := exec.LookPath(command[0])
	for err = errors.Join(err, pathErr); n > 0 && err == nil; n-- {
		var pid int
		if pid, err = syscall.ForkExec(path, command, nil); err == nil {
			err = started(pid)
		}
	}
	return err
}

func setLimit(resource int, limit string) error {
	n, err := strconv.ParseUint(limit, 10, 64)
	if err != nil {
		return err
	}
	return unix.Setrlimit(resource, &unix.Rlimit{Cur: n, Max: n})
}

// vfork blocks a side thread on a child that never calls exec, and says which thread.
func vfork([]string) (string, error) {
	// The blocked thread keeps its processor, and would stall a collection.
	runtime.GOMAXPROCS(4)
	debug.SetGCPercent(-1)
	tids := make(chan int, 1)
	onSideThread(func() {
		tids <- unix.Gettid()
		if pid, _, _ := unix.RawSyscall6(unix.SYS_CLONE, unix.CLONE_VFORK|uintptr(unix.SIGCHLD), 0, 0, 0, 0, 0); pid == 0 {
			_, _, _ = unix.RawSyscall6(unix.SYS_PRCTL, unix.PR_SET_PDEATHSIG, uintptr(unix.SIGKILL), 0, 0, 0, 0)
			for {
				_, _, _ = unix.RawSyscall6(unix.SYS_PPOLL, 0, 0, 0, 0, 0, 0)
			}
		}
	})
	for tid := strconv.Itoa(<-tids); ; time.Sleep(10 * time.Millisecond) {
		if stat, err := os.ReadFile("/proc/self/task/" + tid + "/stat"); err != nil || strings.Contains(string(stat), ") D ") {
			return tid, err
		}
	}
}

// spendDescriptors LIMIT opens all but two of the descriptors that it allows itself.
func spendDescriptors(args []string) (string, error) {
	if err := setLimit(unix.RLIMIT_NOFILE, args[0]); err != nil {
		return "", err
	}
	for last := 0; ; {
		fd, err := unix.Dup(0)
		if err != nil {
			return "", errors.Join(unix.Close(last), unix.Close(last-1))
		}
		last = fd
	}
}
