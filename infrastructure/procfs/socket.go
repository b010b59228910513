package procfs

import (
	"context"
	"errors"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"oslens.invalid/oslens.git/core/host"
)

func (s *source) Sockets(ctx context.Context, query host.SocketQuery) (host.SocketTable, error) {
	dir, keep := s.netDir(), func(uint64) bool { return true }
	var owner *host.SocketOwner
	if query.PID != 0 {
		held, holder, err := s.socketsHeldBy(ctx, query.PID)
		if err != nil || len(held) == 0 {
			return host.SocketTable{}, err
		}
		if own := netDir(s.procPath(strconv.Itoa(query.PID), "net")); isLiveProc(string(own)) {
			dir = own
		}
		owner, keep = holder, func(inode uint64) bool { return held[inode] }
	}
	protocols := query.Protocols
	if len(protocols) == 0 {
		protocols = []host.Protocol{host.TCP, host.UDP}
	}
	var table host.SocketTable
	var missing unread
	for _, protocol := range protocols {
		var err error
		table.Sockets, err = dir.appendSockets(ctx, table.Sockets, protocol, query.States, keep)
		missing.add(err)
	}
	if len(missing) == len(protocols) && len(table.Sockets) == 0 && ctx.Err() == nil {
		return table, errors.New("sockets cannot be read: " + strings.Join(missing, "; "))
	}
	for i := range table.Sockets {
		table.Sockets[i].Owner = owner
	}
	table.Notes = missing.notes()
	return table, ctx.Err()
}

// appendSockets asks the kernel's socket monitor where it can: that is faster than the
// text tables, and alone knows a listener's backlog.
func (d netDir) appendSockets(ctx context.Context, sockets []host.Socket, protocol host.Protocol, states []host.SocketState, keep func(inode uint64) bool) ([]host.Socket, error) {
	before := len(sockets)
	add := func(socket host.Socket) {
		if (len(states) == 0 || slices.Contains(states, socket.State)) && keep(socket.Inode) {
			if len(sockets) == cap(sockets) {
				sockets = slices.Grow(sockets, len(sockets)) // append alone grows a long list by quarters, copying it five times over
			}
			sockets = append(sockets, socket)
		}
	}
	if protocol != host.Unix && d.isOwn() && dumpSockets(ctx, protocol, kernelStates(protocol, states), add) == nil {
		return sockets, nil
	}
	sockets = sockets[:before] // a dump may fail halfway
	err := d.readSocketTables(ctx, protocol, add)
	return sockets, err
}

// The kernel's numbers for the states that need telling apart.
const (
	tcpClose          = 7
	tcpNewSynReceived = 12
)

// socketState names a state of linux/tcp_states.h. A UDP socket without a peer is in TCP_CLOSE.
func socketState(protocol host.Protocol, number uint32) host.SocketState {
	states := [...]host.SocketState{
		host.SocketClosed, host.SocketEstablished, host.SocketSynSent, host.SocketSynReceived, host.SocketFinWait1,
		host.SocketFinWait2, host.SocketTimeWait, host.SocketClosed, host.SocketCloseWait, host.SocketLastAck,
		host.SocketListen, host.SocketClosing, host.SocketSynReceived,
	}
	switch {
	case protocol == host.UDP && number == tcpClose:
		return host.SocketListen
	case number > tcpNewSynReceived:
		return host.SocketClosed
	}
	return states[number]
}

// stateSet has a bit for each of the kernel's state numbers.
type stateSet uint32

func kernelStates(protocol host.Protocol, states []host.SocketState) (set stateSet) {
	for number := uint32(1); number <= tcpNewSynReceived; number++ {
		if len(states) == 0 || slices.Contains(states, socketState(protocol, number)) {
			set |= 1 << number
		}
	}
	return set
}

// peer is the zero AddrPort for the wildcard that stands for no peer.
func peer(remote netip.AddrPort) netip.AddrPort {
	if remote.Port() == 0 {
		return netip.AddrPort{}
	}
	return remote
}
