package main

import (
	"errors"
	"strconv"

	"golang.org/x/sys/unix"
)

func init() {
	roles["hold-deleted"] = holdDeleted
	roles["rewrite"] = rewrite
}

// holdDeleted PATH KIB writes a file, deletes it and keeps it open. The path "memfd" makes one of those instead.
func holdDeleted(args []string) (string, error) {
	size, err := strconv.Atoi(args[1])
	if err != nil {
		return "", err
	}
	var fd int
	if args[0] == "memfd" {
		fd, err = unix.MemfdCreate("cache", 0)
	} else if fd, err = unix.Open(args[0], unix.O_CREAT|unix.O_WRONLY, 0o600); err == nil {
		err = unix.Unlink(args[0])
	}
	_, writeErr := unix.Write(fd, make([]byte, size<<10))
	return "", errors.Join(err, writeErr)
}

// rewrite PATH writes the same 4 MiB to storage over and over.
func rewrite(args []string) (string, error) {
	fd, err := unix.Open(args[0], unix.O_CREAT|unix.O_WRONLY|unix.O_DSYNC, 0o600)
	if err != nil {
		return "", err
	}
	go func() {
		for block := make([]byte, 4<<20); ; {
			_, _ = unix.Pwrite(fd, block, 0)
		}
	}()
	return "", nil
}
