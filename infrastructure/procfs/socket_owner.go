package procfs

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strconv"

	"oslens.invalid/oslens.git/core/host"
	"oslens.invalid/oslens.git/infrastructure/internal/fdlink"
)

func (s *source) SocketOwners(ctx context.Context, sockets []host.Socket) ([]host.Socket, error) {
	sockets = slices.Clone(sockets)
	wanted := map[uint64][]int{} // indexes of sockets, by inode
	for i, socket := range sockets {
		if socket.Owner == nil && socket.Inode != 0 {
			wanted[socket.Inode] = append(wanted[socket.Inode], i)
		}
	}
	if len(wanted) == 0 {
		return sockets, nil
	}
	tree, err := s.openPIDTree()
	if err != nil {
		return nil, err
	}
	defer tree.dir.Close()
	pids, err := tree.numbered(".")
	if len(pids) > 0 && pids[0] == 1 {
		pids = append(pids[1:], 1)
	}
	for _, pid := range pids {
		var owner *host.SocketOwner
		// A process that is gone or forbidden leaves its sockets without an owner.
		_ = tree.eachSocket(ctx, strconv.Itoa(pid), func(inode uint64) bool {
			for _, i := range wanted[inode] {
				if owner == nil {
					owner = tree.socketOwner(pid)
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
	return sockets, errors.Join(err, ctx.Err())
}

// socketsHeldBy gives the inodes of one process's sockets, and the process as their owner.
func (s *source) socketsHeldBy(ctx context.Context, pid int) (map[uint64]bool, *host.SocketOwner, error) {
	tree, err := s.openPIDTree()
	if err != nil {
		return nil, nil, err
	}
	defer tree.dir.Close()
	held := map[uint64]bool{}
	if err := tree.eachSocket(ctx, tree.home(pid), func(inode uint64) bool { held[inode] = true; return true }); err != nil {
		return nil, nil, s.missingFileError(tree, pid, "fd", err)
	}
	return held, tree.socketOwner(pid), nil
}

func (t pidTree) socketOwner(pid int) *host.SocketOwner {
	name, _ := t.readInto(nil, strconv.Itoa(pid)+"/comm")
	return &host.SocketOwner{PID: pid, Name: string(bytes.TrimSuffix(name, []byte("\n")))}
}

// eachSocket visits the inode of each socket that the process in dir holds, until visit returns false.
func (t pidTree) eachSocket(ctx context.Context, dir string, visit func(inode uint64) bool) error {
	fds, err := t.numbered(dir + "/fd")
	if err != nil {
		return err
	}
	buffer := make([]byte, len("socket:[18446744073709551615]")) // a longer link is no socket, and may be cut
	for _, fd := range fds {
		target, err := t.readLink(dir+"/fd/"+strconv.Itoa(fd), buffer)
		if errors.Is(err, fs.ErrPermission) {
			return err
		}
		if d := fdlink.Parse(fd, target); ctx.Err() != nil || d.Kind == host.DescriptorSocket && d.Inode != 0 && !visit(d.Inode) {
			break
		}
	}
	return ctx.Err()
}
