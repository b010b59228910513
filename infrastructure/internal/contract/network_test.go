package contract

import (
	"net"
	"net/netip"
	"os"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"oslens.invalid/oslens.git/core/host"
)

// connectToSelf opens a listener and one connection to it.
func connectToSelf(t *testing.T) (server, client netip.AddrPort) {
	t.Helper()
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	connection, err := net.Dial("tcp4", listener.Addr().String())
	require.NoError(t, err)
	t.Cleanup(func() { _ = connection.Close() })
	return netip.MustParseAddrPort(listener.Addr().String()), netip.MustParseAddrPort(connection.LocalAddr().String())
}

func TestAListenerIsFoundWithItsOwner(t *testing.T) {
	onEachAdapter(t, func(t *testing.T, machine host.Machine) {
		t.Helper()
		server, _ := connectToSelf(t)
		table, err := machine.Sockets.Sockets(t.Context(), host.SocketQuery{Protocols: []host.Protocol{host.TCP}, States: []host.SocketState{host.SocketListen}})
		requireOrSkipUnsupported(t, err)

		ours := slices.DeleteFunc(table.Sockets, func(socket host.Socket) bool { return socket.Local != server })
		require.Len(t, ours, 1, "the connection is in another state")
		assert.False(t, ours[0].Remote.IsValid())
		ours, err = machine.Sockets.SocketOwners(t.Context(), ours)
		require.NoError(t, err)
		require.NotNil(t, ours[0].Owner)
		assert.Equal(t, os.Getpid(), ours[0].Owner.PID)
		assert.NotEmpty(t, ours[0].Owner.Name)
	})
}

func TestSocketsOfAProcess(t *testing.T) {
	onEachAdapter(t, func(t *testing.T, machine host.Machine) {
		t.Helper()
		server, client := connectToSelf(t)
		table, err := machine.Sockets.Sockets(t.Context(), host.SocketQuery{PID: os.Getpid()})
		requireOrSkipUnsupported(t, err)

		at := slices.IndexFunc(table.Sockets, func(socket host.Socket) bool { return socket.Local == client })
		require.GreaterOrEqual(t, at, 0)
		assert.Equal(t, server, table.Sockets[at].Remote)
		assert.Equal(t, host.SocketEstablished, table.Sockets[at].State)
		assert.Equal(t, os.Getpid(), table.Sockets[at].Owner.PID)

		_, err = machine.Sockets.Sockets(t.Context(), host.SocketQuery{PID: 1<<31 - 1})
		assert.ErrorIs(t, err, host.ErrNoProcess)
	})
}

func TestTheLoopbackHasItsAddressAndCountsTraffic(t *testing.T) {
	onEachAdapter(t, func(t *testing.T, machine host.Machine) {
		t.Helper()
		setup, err := machine.Network.NetworkSetup(t.Context())
		require.NoError(t, err)
		at := slices.IndexFunc(setup.Interfaces, func(link host.Interface) bool {
			return slices.Contains(link.Addresses, netip.MustParsePrefix("127.0.0.1/8"))
		})
		require.GreaterOrEqual(t, at, 0)
		if runtime.GOOS == "windows" {
			t.Skip("Windows does not count loopback traffic")
		}
		packetsSent := func() uint64 {
			counters, err := machine.Network.NetworkCounters(t.Context())
			requireOrSkipUnsupported(t, err)
			counted := slices.IndexFunc(counters.Interfaces, func(link host.InterfaceCounters) bool { return link.Name == setup.Interfaces[at].Name })
			require.GreaterOrEqual(t, counted, 0)
			return counters.Interfaces[counted].Sent.Packets
		}
		before := packetsSent()
		connectToSelf(t)
		assert.Greater(t, packetsSent(), before)
	})
}
