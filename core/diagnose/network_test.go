package diagnose

import (
	"net/netip"
	"testing"

	"oslens.invalid/oslens.git/core/host"
)

func TestListenOverflows(t *testing.T) {
	queue := func(before, after uint32, backlog *uint32, lost uint64) func(*world) {
		return func(w *world) {
			listener := host.Socket{State: host.SocketListen, Local: netip.MustParseAddrPort("[::]:80"), Inode: 5, Backlog: backlog}
			listener.Queues = &host.SocketQueues{Receive: after}
			w.Closing.Sockets.Value.Sockets = []host.Socket{listener}
			listener.Queues, listener.Owner = &host.SocketQueues{Receive: before}, &host.SocketOwner{PID: 1}
			w.Opening.Sockets.Value.Sockets = []host.Socket{listener}
			w.Closing.Network.Value.ListenOverflows = &lost
		}
	}
	cases{
		"full throughout":           {queue(5, 5, new(uint32(4)), 0), "listen_overflow 1"},
		"a backlog of 0":            {queue(1, 1, new(uint32(0)), 0), "listen_overflow 1"},
		"dropping":                  {queue(0, 5, new(uint32(4)), 3), "listen_overflow! 1"},
		"full for a moment":         {queue(0, 5, new(uint32(4)), 0), ""},
		"with room":                 {queue(5, 5, new(uint32(128)), 0), ""},
		"backlog unknown, dropping": {queue(5, 5, nil, 3), "listen_overflow! 1"},
		"backlog unknown, long":     {queue(129, 129, nil, 0), "listen_overflow 1"},
		"in bursts between looks":   {queue(0, 0, new(uint32(4)), 50), "listen_overflow"},
	}.run(t)
}

func TestSocketLeaks(t *testing.T) {
	pile := func(count, firstInode, laterInode uint64, owner *host.SocketOwner) func(*world) {
		return func(w *world) {
			for i := range count {
				half := host.Socket{State: host.SocketCloseWait, Remote: netip.AddrPortFrom(netip.IPv6Loopback(), uint16(i)), Inode: firstInode, Owner: owner}
				w.Opening.Sockets.Value.Sockets = append(w.Opening.Sockets.Value.Sockets, half)
				half.Inode, half.Owner = laterInode, nil
				w.Closing.Sockets.Value.Sockets = append(w.Closing.Sockets.Value.Sockets, half)
			}
		}
	}
	owner := &host.SocketOwner{PID: 1}
	cases{
		"a pile":             {pile(20, 5, 5, owner), "socket_leak 1"},
		"a few":              {pile(3, 5, 5, owner), ""},
		"closed and renewed": {pile(20, 5, 6, owner), ""},
		"another user's":     {pile(20, 5, 5, nil), "socket_leak"},
		"not yet accepted":   {pile(20, 0, 0, nil), ""},
		"the observer's":     {pile(20, 5, 5, &host.SocketOwner{PID: selfPID}), ""},
	}.run(t)
}

func TestNetworkErrors(t *testing.T) {
	link := func(before, after host.Traffic) func(*world) {
		return func(w *world) {
			w.Opening.Network.Value.Interfaces[0].Received, w.Closing.Network.Value.Interfaces[0].Received = before, after
		}
	}
	tcp := func(sent, again uint64) func(*world) {
		return func(w *world) {
			w.Closing.Network.Value.TCPSegmentsSent, w.Closing.Network.Value.TCPRetransmitted = &sent, &again
		}
	}
	cases{
		"errors":         {link(host.Traffic{}, host.Traffic{Packets: 9000, Errors: 30}), "network_errors eth0"},
		"drops":          {link(host.Traffic{}, host.Traffic{Packets: 900, Drops: 100}), "network_errors eth0"},
		"stray frames":   {link(host.Traffic{}, host.Traffic{Packets: 4, Drops: 2}), ""},
		"long ago":       {link(host.Traffic{Errors: 9000}, host.Traffic{Packets: 10, Errors: 9000}), ""},
		"a reset":        {link(host.Traffic{Bytes: 5e6}, host.Traffic{Bytes: 100, Errors: 50}), ""},
		"retransmission": {tcp(900, 100), "network_errors"},
		"the usual few":  {tcp(90000, 100), ""},
		"a full UDP buffer": {func(w *world) {
			w.Opening.Network.Value.UDPBufferDrops, w.Closing.Network.Value.UDPBufferDrops = new(uint64), new(uint64(99))
		}, "network_errors"},
	}.run(t)
}
