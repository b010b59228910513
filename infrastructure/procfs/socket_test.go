package procfs

import (
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"oslens.invalid/oslens.git/core/host"
)

const (
	socketHeader = "  sl  local_address rem_address   st tx_queue rx_queue tr tm->when retrnsmt   uid  timeout inode\n"
	tcpFile      = socketHeader +
		"   0: 0100007F:1F90 00000000:0000 0A 00000000:00000003 00:00000000 00000000  1000        0 101 1 0000000000000000 100 0 0 10 0\n" +
		"   1: 0100007F:1F90 076433C6:C350 08 0000000A:00000001 00:00000000 00000000  1000        0 102 1 0000000000000000 20 4 30 10 -1\n"
	unixFile = "Num       RefCount Protocol Flags    Type St Inode Path\n" +
		"0000000000000000: 00000002 00000000 00010000 0001 01   105 /run/my app.sock\n" +
		"0000000000000000: 00000003 00000000 00000000 0001 03   106\n"
)

func socketFiles() savedFiles {
	return savedFiles{
		"proc/net/tcp":  tcpFile,
		"proc/net/tcp6": socketHeader + "garbage\n 0: 0000000000000000FFFF00000100007F:0050 B80D0120000000000000000001000000:0400 06 00000000:00000000 03:0 0 0 0 0\n",
		"proc/net/udp":  socketHeader + " 5: 00000000:0035 00000000:0000 07 00000000:00000000 00:0 0 0 0 104 2\n",
		"proc/net/unix": unixFile,
		"proc/1/comm":   "init\n", "proc/1/fd/3": "-> socket:[101]", "proc/1/fd/4": "-> socket:[104]",
		"proc/90/comm": "web\n", "proc/90/fd/3": "-> socket:[101]", "proc/90/fd/4": "-> pipe:[102]",
		"proc/100/comm": "worker\n", "proc/100/fd/3": "-> socket:[101]",
	}
}

func TestSocketTables(t *testing.T) {
	source, endpoint := socketFiles().machine(t).Sockets, netip.MustParseAddrPort
	table, err := source.Sockets(t.Context(), host.SocketQuery{})
	require.NoError(t, err)
	assert.Equal(t, host.SocketTable{Sockets: []host.Socket{
		{Protocol: host.TCP, State: host.SocketListen, Local: endpoint("127.0.0.1:8080"), Inode: 101, Queues: &host.SocketQueues{Receive: 3}},
		{Protocol: host.TCP, State: host.SocketCloseWait, Local: endpoint("127.0.0.1:8080"), Remote: endpoint("198.51.100.7:50000"), Inode: 102, Queues: &host.SocketQueues{Receive: 1, Send: 10}},
		{Protocol: host.TCP, State: host.SocketTimeWait, Local: endpoint("127.0.0.1:80"), Remote: endpoint("[2001:db8::1]:1024"), Queues: &host.SocketQueues{}},
		{Protocol: host.UDP, State: host.SocketListen, Local: endpoint("0.0.0.0:53"), Inode: 104, Queues: &host.SocketQueues{}},
	}}, table)

	table, err = source.Sockets(t.Context(), host.SocketQuery{Protocols: []host.Protocol{host.Unix}, States: []host.SocketState{host.SocketListen}})
	require.NoError(t, err)
	assert.Equal(t, []host.Socket{{Protocol: host.Unix, State: host.SocketListen, Path: "/run/my app.sock", Inode: 105}}, table.Sockets)
}

func TestSocketTablesAgreeWithTheLibrary(t *testing.T) {
	machine := savedFiles{"proc/net/tcp": tcpFile}.machine(t)
	want, err := libraryOn(t, machine).NetTCP() //nolint:staticcheck // deprecated for being slow, but the parser to compare with
	require.NoError(t, err)
	table, err := machine.Sockets.Sockets(t.Context(), host.SocketQuery{})
	require.NoError(t, err)

	require.Len(t, table.Sockets, len(want))
	for i, socket := range table.Sockets {
		assert.Equal(t, want[i].LocalAddr.String(), socket.Local.Addr().String())
		assert.Equal(t,
			[]uint64{want[i].LocalPort, want[i].RemPort, want[i].RxQueue, want[i].TxQueue, want[i].Inode},
			[]uint64{uint64(socket.Local.Port()), uint64(socket.Remote.Port()), uint64(socket.Queues.Receive), uint64(socket.Queues.Send), socket.Inode})
	}
	assert.Contains(t, table.Notes[0], "udp", "a missing table is named")
}

func TestSocketOwnersPreferTheServiceToInit(t *testing.T) {
	sockets, err := socketFiles().machine(t).Sockets.SocketOwners(t.Context(), []host.Socket{{Inode: 101}, {Inode: 102}, {}, {Inode: 104}, {Inode: 101}})
	require.NoError(t, err)
	var owners []*host.SocketOwner
	for _, socket := range sockets {
		owners = append(owners, socket.Owner)
	}
	assert.Equal(t, []*host.SocketOwner{{PID: 90, Name: "web"}, nil, nil, {PID: 1, Name: "init"}, {PID: 90, Name: "web"}}, owners)
}

func TestSocketsOfOneProcess(t *testing.T) {
	source := socketFiles().machine(t).Sockets
	table, err := source.Sockets(t.Context(), host.SocketQuery{PID: 100})
	require.NoError(t, err)
	require.Len(t, table.Sockets, 1)
	assert.Equal(t, &host.SocketOwner{PID: 100, Name: "worker"}, table.Sockets[0].Owner)

	_, err = source.Sockets(t.Context(), host.SocketQuery{PID: 101})
	assert.ErrorIs(t, err, host.ErrNoProcess)
}

func TestNoSocketTableIsAnError(t *testing.T) {
	_, err := savedFiles{}.machine(t).Sockets.Sockets(t.Context(), host.SocketQuery{})
	assert.ErrorContains(t, err, "cannot be read")
}

func FuzzSocketLine(f *testing.F) {
	for line := range strings.Lines(tcpFile + unixFile) {
		f.Add([]byte(line))
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		if socket, ok := parseInetSocket(host.TCP, line); ok {
			assert.True(t, socket.Local.IsValid())
			assert.NotEmpty(t, socket.State)
		}
		if socket, ok := parseUnixSocket(line); ok {
			assert.Contains(t, string(line), socket.Path)
		}
	})
}
