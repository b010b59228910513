package procfs

import (
	"errors"
	"io/fs"
	"slices"

	"golang.org/x/sys/unix"
)

// readFile is os.ReadFile without the five system calls that it spends on
// sizing and polling, which is more than most of these files cost to read.
func readFile(path string) ([]byte, error) {
	fd, err := openAt(unix.AT_FDCWD, path)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	defer unix.Close(fd)
	var first [4096]byte
	for data := first[:0]; ; data = slices.Grow(data, 1) {
		n, err := unix.Read(fd, data[len(data):cap(data)])
		switch {
		case errors.Is(err, unix.EINTR):
		case err != nil:
			return nil, &fs.PathError{Op: "read", Path: path, Err: err}
		case n == 0:
			return append([]byte{}, data...), nil
		default:
			data = data[:len(data)+n]
		}
	}
}

func openAt(dir int, name string) (int, error) {
	for {
		fd, err := unix.Openat(dir, name, unix.O_RDONLY|unix.O_CLOEXEC, 0)
		if !errors.Is(err, unix.EINTR) {
			return fd, err
		}
	}
}
