package procfs

import (
	"bytes"
	"net/netip"
	"os"
	"path/filepath"
	"testing"

	library "github.com/prometheus/procfs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"oslens.invalid/oslens.git/core/host"
)

const (
	netDevHeader = "Inter-|   Receive |  Transmit\n face |bytes packets errs drop fifo frame compressed multicast|bytes packets errs drop fifo colls carrier compressed\n"
	netDevFile   = netDevHeader +
		"    lo: 100 1 0 0 0 0 0 0 100 1 0 0 0 0 0 0\n" +
		"  eth0:18446744073709551615 2 3 4 0 0 0 0 5 6 7 8 0 0 0 0\n"
	routeFile = "Iface\tDestination\tGateway\tFlags\tRefCnt\tUse\tMetric\tMask\tMTU\tWindow\tIRTT\n" +
		"eth0\t00000000\t016433C6\t0003\t0\t0\t100\t00000000\t0\t0\t0\n" +
		"eth0\t006433C6\t00000000\t0001\t0\t0\t0\t00FFFFFF\t0\t0\t0\n"
	fibTrieFile = `Main:
  +-- 0.0.0.0/0 3 0 5
     |-- 127.0.0.0
        /8 host LOCAL
     |-- 127.0.0.1
        /32 host LOCAL
     |-- 198.51.100.7
        /32 host LOCAL
     |-- 198.51.100.255
        /32 link BROADCAST
     |-- 203.0.113.9
        /32 host LOCAL
Local:
     |-- 198.51.100.7
        /32 host LOCAL
`
	ipv6RouteFile = "20010db8000000000000000000000000 40 00000000000000000000000000000000 00 00000000000000000000000000000000 00000100 00000001 00000000 00000001 eth0\n" +
		"20010db8000000000000000000000007 80 00000000000000000000000000000000 00 00000000000000000000000000000000 00000000 00000002 00000000 80200001 eth0\n" +
		"00000000000000000000000000000000 00 00000000000000000000000000000000 00 00000000000000000000000000000000 ffffffff 00000001 00000000 00200200 lo\n"
)

func TestNetworkCounters(t *testing.T) {
	counters, err := savedFiles{
		"proc/net/dev":   netDevFile + "cut: 1 2\n",
		"proc/net/snmp":  "Tcp: MaxConn OutSegs RetransSegs\nTcp: -1 9007199254740993 12\nUdp: RcvbufErrors\nUdp: 4\nUdpLite: RcvbufErrors\nUdpLite: 99\n",
		"proc/net/snmp6": "Udp6RcvbufErrors                \t1\n",
	}.machine(t).Network.NetworkCounters(t.Context())
	require.NoError(t, err)

	require.Len(t, counters.Interfaces, 2)
	assert.Equal(t, host.InterfaceCounters{
		Name:     "eth0",
		Received: host.Traffic{Bytes: 1<<64 - 1, Packets: 2, Errors: 3, Drops: 4},
		Sent:     host.Traffic{Bytes: 5, Packets: 6, Errors: 7, Drops: 8},
	}, counters.Interfaces[1])
	assert.Equal(t, new(uint64(1<<53+1)), counters.TCPSegmentsSent)
	assert.Equal(t, new(uint64(12)), counters.TCPRetransmitted)
	assert.Equal(t, new(uint64(5)), counters.UDPBufferDrops)
	assert.Nil(t, counters.ListenOverflows)
	assert.Contains(t, counters.Notes[0], "netstat")

	_, err = savedFiles{}.machine(t).Network.NetworkCounters(t.Context())
	assert.ErrorContains(t, err, "cannot be read")
}

// libraryOn gives prometheus/procfs the same files as machine.
func libraryOn(t *testing.T, machine host.Machine) library.FS {
	t.Helper()
	tree, err := library.NewFS(machine.Network.(*source).procRoot)
	require.NoError(t, err)
	return tree
}

func TestNetDevAgreesWithTheLibrary(t *testing.T) {
	want, err := libraryOn(t, savedFiles{"proc/net/dev": netDevFile}.machine(t)).NetDev()
	require.NoError(t, err)
	got := parseNetDev([]byte(netDevFile))
	require.Len(t, got, len(want))
	for _, link := range got {
		line := want[link.Name]
		assert.Equal(t, host.Traffic{Bytes: line.RxBytes, Packets: line.RxPackets, Errors: line.RxErrors, Drops: line.RxDropped}, link.Received)
		assert.Equal(t, host.Traffic{Bytes: line.TxBytes, Packets: line.TxPackets, Errors: line.TxErrors, Drops: line.TxDropped}, link.Sent)
	}
}

func TestNetworkSetup(t *testing.T) {
	setup, err := savedFiles{
		"proc/1/net/dev": netDevFile, "proc/1/net/route": routeFile, "proc/1/net/fib_trie": fibTrieFile, "proc/1/net/ipv6_route": ipv6RouteFile,
		"proc/1/net/if_inet6":          "20010db8000000000000000000000007 02 40 00 80     eth0\n",
		"sys/class/net/lo/operstate":   "unknown\n",
		"sys/class/net/lo/flags":       "0x9\n",
		"sys/class/net/lo/speed":       "-1\n",
		"sys/class/net/eth0/operstate": "down\n",
		"sys/class/net/eth0/address":   "02:00:00:00:00:01\n",
		"sys/class/net/eth0/mtu":       "1500\n",
		"sys/class/net/eth0/speed":     "1000\n",
	}.machine(t).Network.NetworkSetup(t.Context())
	require.NoError(t, err)

	prefix := netip.MustParsePrefix
	assert.Equal(t, host.NetworkSetup{
		Interfaces: []host.Interface{
			{Name: "lo", State: "up", Addresses: []netip.Prefix{prefix("127.0.0.1/8")}},
			{
				Name: "eth0", State: "down", MAC: "02:00:00:00:00:01", MTU: new(1500), SpeedMbps: new(1000),
				Addresses: []netip.Prefix{prefix("198.51.100.7/24"), prefix("2001:db8::7/64")},
			},
		},
		Routes: []host.Route{
			{Destination: prefix("0.0.0.0/0"), Gateway: netip.MustParseAddr("198.51.100.1"), Interface: "eth0", Metric: 100},
			{Destination: prefix("198.51.100.0/24"), Interface: "eth0"},
			{Destination: prefix("2001:db8::/64"), Interface: "eth0", Metric: 256},
		},
		OtherAddresses: []netip.Addr{netip.MustParseAddr("203.0.113.9")},
	}, setup)
}

func TestAnAddressOnASharedSubnetIsNotGuessed(t *testing.T) {
	subnet := netip.MustParsePrefix("10.0.0.0/24")
	device, _ := subnetOf(netip.MustParseAddr("10.0.0.1"), []host.Route{
		{Destination: subnet, Interface: "eth0"}, {Destination: subnet, Interface: "wlan0"}, {Destination: netip.MustParsePrefix("0.0.0.0/1"), Interface: "tun0"},
	})
	assert.Empty(t, device)
}

func TestSysfsOfAnotherNamespaceIsTold(t *testing.T) {
	for packets, want := range map[string]bool{"6\n": true, "5\n": false, "7\n": false, "": false} {
		s := savedFiles{
			"proc/net/dev":                           netDevFile,
			"sys/class/net/lo/statistics/tx_packets": "1\n", "sys/class/net/eth0/statistics/tx_packets": packets,
		}.machine(t).Network.(*source)
		assert.Equal(t, want, s.sysfsShows(s.netDir(), parseNetDev([]byte(netDevFile))), "%q", packets)
	}
}

func TestAHugeRoutingTableIsCut(t *testing.T) {
	path := filepath.Join(t.TempDir(), "route")
	require.NoError(t, os.WriteFile(path, bytes.Repeat([]byte(routeFile), maxRoutes), 0o644))
	routes, err := readRoutes(t.Context(), path, parseRoute)
	assert.Len(t, routes, maxRoutes)
	assert.ErrorContains(t, err, "only the first")
}

func FuzzNetworkTables(f *testing.F) {
	for _, seed := range []string{netDevFile, routeFile, fibTrieFile, ipv6RouteFile, "Tcp: OutSegs\nTcp: 1 2\n"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		assert.LessOrEqual(t, len(parseNetDev(data)), bytes.Count(data, []byte(":")))
		if protocolCounter(data, "Tcp", "OutSegs") != nil {
			assert.Contains(t, string(data), "OutSegs")
		}
		trie := localTrie{locals: map[netip.Prefix]bool{}}
		for line := range bytes.Lines(data) {
			trie.addLine(line)
			for _, parse := range []func([][]byte) (host.Route, bool){parseRoute, parseIPv6Route} {
				route, ok := parse(bytes.Fields(line))
				assert.Equal(t, ok, route.Destination.IsValid())
			}
		}
		for _, addresses := range parseIfInet6(data) {
			assert.True(t, addresses[0].IsValid())
		}
	})
}
