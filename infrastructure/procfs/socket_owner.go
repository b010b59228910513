package procfs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"oslens.invalid/oslens.git/core/host"
)

func (s *source) SocketOwners(ctx context.Context, sockets []host.Socket) ([]host.Socket, error) {
	sockets = slices.Clone(sockets)
	wanted := map[uint64][]int{}
	for i, socket := range sockets {
		if socket.Owner == nil && socket.Inode != 0 {
			wanted[socket.Inode] = append(wanted[socket.Inode], i)
		}
	}
	if len(wanted) == 0 {
		return sockets, nil
	}
	for _, pid := range s.pidsInitLast() {
		var owner *host.SocketOwner
		// A process that is gone or forbidden leaves its sockets without an owner.
		_ = s.eachSocketOf(ctx, pid, func(inode uint64) bool {
			for _, i := range wanted[inode] {
				if owner == nil {
					owner = s.socketOwner(pid)
				}
				sockets[i].Owner = owner
			}
			delete(wanted, inode)
			return len(wanted) > 0
		})
		if len(wanted) == 0 || ctx.Err() != nil {
			break
		}
	}
	return sockets, ctx.Err()
}

func (s *source) pidsInitLast() []int {
	entries, _ := os.ReadDir(s.procPath())
	var pids []int
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil && pid > 1 {
			pids = append(pids, pid)
		}
	}
	slices.Sort(pids)
	return append(pids, 1)
}

func (s *source) socketOwner(pid int) *host.SocketOwner {
	name, _ := readText(s.procPath(strconv.Itoa(pid), "comm"))
	return &host.SocketOwner{PID: pid, Name: name}
}

// eachSocketOf visits the inode of each socket that a process holds, until visit returns false.
func (s *source) eachSocketOf(ctx context.Context, pid int, visit func(inode uint64) bool) error {
	root, err := os.OpenRoot(s.procPath(strconv.Itoa(pid), "fd"))
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("PID %d: %w", pid, host.ErrNoProcess)
	}
	if err != nil {
		return err
	}
	defer root.Close()
	dir, err := root.Open(".")
	if err != nil {
		return err
	}
	defer dir.Close()
	for ctx.Err() == nil {
		names, err := dir.Readdirnames(256)
		if errors.Is(err, io.EOF) {
			return nil
		}
		for _, name := range names {
			target, err := root.Readlink(name)
			if errors.Is(err, fs.ErrPermission) {
				return err
			}
			digits, isSocket := strings.CutPrefix(target, "socket:[")
			if inode, ok := parseUint(strings.TrimSuffix(digits, "]")); isSocket && ok && !visit(inode) {
				return nil
			}
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}
