//go:build amd64 || arm64

package sandbox

import (
	"encoding/binary"
	"errors"
	"maps"
	"os"
	"os/exec"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// acts are the forbidden ones, by name. Each is aimed at something that the test
// made, or has arguments that the kernel would reject before doing anything.
type acts map[string]func() error

func errorOf[T any](_ T, err error) error { return err }

func raw(call uintptr, arguments ...uintptr) func() error {
	return func() error {
		var a [6]uintptr
		copy(a[:], arguments)
		if _, _, errno := unix.Syscall6(call, a[0], a[1], a[2], a[3], a[4], a[5]); errno != 0 {
			return errno
		}
		return nil
	}
}

const noDescriptor = ^uintptr(0)

// forbiddenActs works in the current directory.
func forbiddenActs(t *testing.T) acts {
	t.Helper()
	all := fileActs(t)
	maps.Copy(all, processActs(t))
	maps.Copy(all, socketActs(t))
	if fd, err := netlinkInNewNamespace(); err == nil {
		all["change a link (root)"] = func() error { return changeNoLink(fd) }
	}
	return all
}

func fileActs(t *testing.T) acts {
	t.Helper()
	require.NoError(t, os.WriteFile("file", []byte("as it was"), 0o600))
	log, err := unix.Open("log", unix.O_WRONLY|unix.O_APPEND|unix.O_CREAT, 0o600)
	require.NoError(t, err)
	file, err := unix.Open("file", unix.O_RDONLY, 0)
	require.NoError(t, err)
	open := func(path string, flags int) func() error {
		return func() error { return errorOf(unix.Open(path, flags, 0o600)) }
	}
	fcntl := func(fd, command, value int) func() error {
		return raw(unix.SYS_FCNTL, uintptr(fd), uintptr(command), uintptr(value))
	}
	return acts{
		"open to write":          open("file", unix.O_WRONLY),
		"open to read and write": open("file", unix.O_RDWR),
		"open to truncate":       open("file", unix.O_TRUNC),
		"open to append":         open("file", unix.O_APPEND),
		"create":                 open("new", unix.O_CREAT),
		"create without a name":  open(".", unix.O_TMPFILE|unix.O_WRONLY),
		"openat2":                func() error { return errorOf(unix.Openat2(unix.AT_FDCWD, "file", &unix.OpenHow{Flags: unix.O_WRONLY})) },
		"delete":                 func() error { return unix.Unlink("absent") },
		"rename":                 func() error { return unix.Rename("absent", "other") },
		"link":                   func() error { return unix.Link("file", "link") },
		"symlink":                func() error { return unix.Symlink("file", "symlink") },
		"mkdir":                  func() error { return unix.Mkdir("directory", 0o700) },
		"mknod":                  func() error { return unix.Mkfifo("fifo", 0o600) },
		"truncate":               func() error { return unix.Truncate("file", 0) },
		"chmod":                  func() error { return unix.Chmod("file", 0o640) },
		"fchmod":                 func() error { return unix.Fchmod(file, 0o640) },
		"chown":                  func() error { return unix.Fchown(file, -1, -1) },
		"touch":                  func() error { return unix.UtimesNano("file", nil) },
		"set an attribute":       func() error { return unix.Fsetxattr(file, "user.test", nil, 0) },
		"remove an attribute":    func() error { return unix.Removexattr("file", "user.test") },
		"lock":                   func() error { return unix.Flock(file, unix.LOCK_SH|unix.LOCK_NB) },
		"lease":                  fcntl(file, unix.F_SETLEASE, unix.F_UNLCK),
		"ioctl":                  raw(unix.SYS_IOCTL, uintptr(file), unix.FS_IOC_SETFLAGS),
		"type on a terminal":     raw(unix.SYS_IOCTL, uintptr(file), unix.TIOCSTI),
		"signal by descriptor":   fcntl(file, unix.F_SETOWN, 0),
		"choose that signal":     fcntl(file, unix.F_SETSIG, 0),
		"ask for that signal":    fcntl(file, unix.F_SETFL, unix.O_ASYNC),
		"empty the log":          func() error { return unix.Ftruncate(log, 0) },
		"punch the log":          func() error { return unix.Fallocate(log, unix.FALLOC_FL_PUNCH_HOLE|unix.FALLOC_FL_KEEP_SIZE, 0, 1) },
		"stop appending":         fcntl(log, unix.F_SETFL, 0),
		"duplicate the log":      fcntl(log, unix.F_DUPFD_CLOEXEC, 0),
		"overwrite the log":      raw(unix.SYS_PWRITEV2, uintptr(log)),
		"io_uring":               raw(unix.SYS_IO_URING_ENTER, noDescriptor),
		"mount":                  func() error { return unix.Mount("tmpfs", "absent", "tmpfs", 0, "") },
		"unmount":                func() error { return unix.Unmount("absent", 0) },
		"chroot":                 func() error { return unix.Chroot("absent") },
	}
}

func processActs(t *testing.T) acts {
	t.Helper()
	child := exec.Command("cat")
	lifeline, err := child.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, child.Start())
	t.Cleanup(func() { _ = lifeline.Close() })
	pid := child.Process.Pid
	var cpus unix.CPUSet
	require.NoError(t, unix.SchedGetaffinity(0, &cpus))
	return acts{
		"signal":          func() error { return unix.Kill(pid, unix.SIGCONT) },
		"signal a thread": func() error { return unix.Tgkill(pid, pid, unix.SIGCONT) },
		"tkill":           raw(unix.SYS_TKILL, uintptr(pid), uintptr(unix.SIGCONT)),
		"signal by pidfd": raw(unix.SYS_PIDFD_SEND_SIGNAL, noDescriptor),
		"trace":           raw(unix.SYS_PTRACE, unix.PTRACE_PEEKDATA, uintptr(pid)),
		"write to memory": raw(unix.SYS_PROCESS_VM_WRITEV, uintptr(pid)),
		"limit":           func() error { return unix.Prlimit(pid, unix.RLIMIT_CORE, &unix.Rlimit{}, nil) },
		"pin":             func() error { return unix.SchedSetaffinity(pid, &cpus) },
		"renice":          func() error { return unix.Setpriority(unix.PRIO_PROCESS, pid, 19) },
		"page out":        raw(unix.SYS_MADVISE, 0, 0, unix.MADV_PAGEOUT),
		"run a program":   func() error { return exec.Command("true").Run() },
		"exec":            func() error { return unix.Exec("absent", nil, nil) },
		"execveat":        raw(unix.SYS_EXECVEAT, noDescriptor),
		"fork":            raw(unix.SYS_CLONE, unix.CLONE_SIGHAND),
		"new namespace":   raw(unix.SYS_CLONE, unix.CLONE_THREAD|unix.CLONE_NEWNET),
		"unshare":         raw(unix.SYS_UNSHARE),
		"setns":           raw(unix.SYS_SETNS, noDescriptor),
	}
}

var loopback = [4]byte{127, 0, 0, 1}

func socketActs(t *testing.T) acts {
	t.Helper()
	tcp := func() int {
		fd, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM, 0)
		require.NoError(t, err)
		return fd
	}
	listener, spare, another := tcp(), tcp(), tcp()
	require.NoError(t, errors.Join(unix.Bind(listener, &unix.SockaddrInet4{Addr: loopback}), unix.Listen(listener, 8)))
	own, err := unix.Getsockname(listener)
	require.NoError(t, err)
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	require.NoError(t, err)
	socket := func(domain, kind, protocol int) func() error {
		return func() error { return errorOf(unix.Socket(domain, kind, protocol)) }
	}
	return acts{
		"TCP":                socket(unix.AF_INET, unix.SOCK_STREAM, 0),
		"UDP":                socket(unix.AF_INET6, unix.SOCK_DGRAM, 0),
		"connect":            func() error { return unix.Connect(spare, own) },
		"connect by sending": func() error { return unix.Sendto(another, nil, unix.MSG_FASTOPEN, own) },
		"sendmsg":            func() error { return unix.Sendmsg(pair[0], []byte{0}, nil, nil, 0) },
		"Unix socket":        socket(unix.AF_UNIX, unix.SOCK_STREAM, 0),
		"other netlink":      socket(unix.AF_NETLINK, unix.SOCK_RAW, unix.NETLINK_GENERIC),
		"listen":             func() error { return unix.Listen(listener, 8) },
		"bind to a file":     func() error { return unix.Bind(pair[0], &unix.SockaddrUnix{Name: "socket"}) },
		"raw socket (root)":  socket(unix.AF_INET, unix.SOCK_RAW, unix.IPPROTO_TCP),
	}
}

func netlinkInNewNamespace() (fd int, err error) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread() // so the thread ends with the goroutine
		if err = unix.Unshare(unix.CLONE_NEWNET); err == nil {
			fd, err = unix.Socket(unix.AF_NETLINK, unix.SOCK_RAW, unix.NETLINK_ROUTE)
		}
	}()
	<-done
	return fd, err
}

// changeNoLink asks to change a link without naming one. The kernel looks for
// CAP_NET_ADMIN first, as it does before closing a socket.
func changeNoLink(fd int) error {
	message, _ := binary.Append(nil, binary.NativeEndian, struct {
		unix.NlMsghdr
		unix.IfInfomsg
	}{NlMsghdr: unix.NlMsghdr{Len: unix.SizeofNlMsghdr + unix.SizeofIfInfomsg, Type: unix.RTM_SETLINK, Flags: unix.NLM_F_REQUEST | unix.NLM_F_ACK}})
	reply := make([]byte, 4096)
	if err := errors.Join(errorOf(unix.Write(fd, message)), errorOf(unix.Read(fd, reply))); err != nil {
		return err
	}
	return unix.Errno(-int32(binary.NativeEndian.Uint32(reply[unix.SizeofNlMsghdr:])))
}
