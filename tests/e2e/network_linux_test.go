package e2e

import (
	"encoding/json"
	"fmt"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"oslens.invalid/oslens.git/tests/internal/harness"
)

// iproute runs ss or ip, the independent truth of these tests.
func iproute(t *testing.T, commandLine string) string {
	t.Helper()
	words := strings.Fields(commandLine)
	program, err := exec.LookPath(words[0])
	if err != nil {
		if program, err = exec.LookPath("/sbin/" + words[0]); err != nil {
			t.Skipf("needs %s, from iproute2", words[0])
		}
	}
	output, err := exec.Command(program, words[1:]...).CombinedOutput()
	require.NoError(t, err, "%s: %s", commandLine, output)
	return string(output)
}

type listedSockets struct {
	Summary string
	Notes   []string
	Counts  map[string]int `json:"counts_by_state"`
	Sockets []struct {
		Protocol, State string
		LocalAddress    string  `json:"local_address"`
		LocalPort       uint16  `json:"local_port"`
		RemoteAddress   *string `json:"remote_address"`
		RemotePort      uint16  `json:"remote_port"`
		ReceiveQueue    int     `json:"receive_queue"`
		SendQueue       int     `json:"send_queue"`
		Backlog, PID    int
	}
}

func (l listedSockets) lines() (lines []string) {
	for _, s := range l.Sockets {
		remote := "*"
		if s.RemoteAddress != nil {
			remote = net.JoinHostPort(*s.RemoteAddress, fmt.Sprint(s.RemotePort))
		}
		lines = append(lines, fmt.Sprintln(s.Protocol, s.State, s.ReceiveQueue, s.SendQueue+s.Backlog,
			net.JoinHostPort(s.LocalAddress, fmt.Sprint(s.LocalPort)), remote, s.PID))
	}
	return lines
}

// socketsBySS words the output of ss as listedSockets.lines does.
func socketsBySS(t *testing.T) (lines []string) {
	t.Helper()
	states := strings.NewReplacer("estab", "established", "unconn", "listen", "fin-wait-", "fin_wait", "-", "_")
	for line := range strings.Lines(iproute(t, "ss -Htuanp")) {
		fields := strings.Fields(line)
		if strings.HasSuffix(fields[5], ":*") {
			fields[5] = "*"
		}
		pid := 0
		if _, owner, held := strings.Cut(line, "pid="); held {
			_, err := fmt.Sscanf(owner, "%d,", &pid)
			require.NoError(t, err)
		}
		lines = append(lines, fmt.Sprintln(fields[0], states.Replace(strings.ToLower(fields[1])), fields[2], fields[3], fields[4], fields[5], pid))
	}
	return lines
}

func closeAtEnd[C interface{ Close() error }](t *testing.T) func(C, error) C {
	t.Helper()
	return func(closer C, err error) C {
		require.NoError(t, err)
		t.Cleanup(func() { _ = closer.Close() })
		return closer
	}
}

// stageSockets leaves sockets of every kind on the loopback, held by the test itself.
func stageSockets(t *testing.T) {
	t.Helper()
	listen, connect, bind := closeAtEnd[net.Listener](t), closeAtEnd[net.Conn](t), closeAtEnd[net.PacketConn](t)
	addresses := []string{"127.0.0.1"}
	if strings.Contains(iproute(t, "ip address"), "::1/128") {
		addresses = append(addresses, "[::1]")
	}
	for _, address := range addresses {
		server := listen(net.Listen("tcp", address+":8080"))
		unread := connect(net.Dial("tcp", address+":8080"))
		connect(server.Accept())
		_, err := unread.Write(make([]byte, 700))
		require.NoError(t, err)
		require.NoError(t, connect(net.Dial("tcp", address+":8080")).Close())
		connect(server.Accept())
		bind(net.ListenPacket("udp", address+":5353"))
		connect(net.Dial("udp", address+":5353"))
	}

	neverAccepts, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	require.NoError(t, err)
	t.Cleanup(func() { _ = unix.Close(neverAccepts) })
	require.NoError(t, unix.Bind(neverAccepts, &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: 9000}))
	require.NoError(t, unix.Listen(neverAccepts, 2))
	for range 3 {
		connect(net.Dial("tcp", "127.0.0.1:9000"))
	}
}

func TestListSocketsAgreesWithSS(t *testing.T) {
	t.Parallel()
	harness.Isolate(t, func(t *testing.T) {
		stageSockets(t)
		session := harness.Start(t)
		// A delayed acknowledgement may still change a queue or a state.
		var all listedSockets
		var truth []string
		for deadline := time.Now().Add(10 * time.Second); time.Now().Before(deadline); {
			truth = socketsBySS(t)
			all = harness.Call[listedSockets](t, session, "list_sockets", `{"state": "all", "limit": 100}`)
			if assert.ObjectsAreEqual(truth, socketsBySS(t)) {
				break
			}
		}
		assert.ElementsMatch(t, truth, all.lines())
		assert.Positive(t, all.Counts["close_wait"])

		listeners := harness.Call[listedSockets](t, session, "list_sockets", `{}`)
		assert.Len(t, listeners.Sockets, all.Counts["listen"])
		assert.Equal(t, "tcp listen 3 2 127.0.0.1:9000 * 1\n", listeners.lines()[0])
		assert.Contains(t, listeners.Summary, "is full: 3 waiting, backlog 2")

		assert.Equal(t, listeners.lines(), harness.Call[listedSockets](t, session, "list_sockets", `{"pid": 1}`).lines())
		assert.Empty(t, harness.Call[listedSockets](t, session, "list_sockets", fmt.Sprintf(`{"pid": %d}`, session.PID)).Sockets)
		assert.Contains(t, session.Refusal(t, "list_sockets", `{"pid": 999999}`), "no such process")

		portable := harness.Call[listedSockets](t, harness.Start(t, "--source", "gopsutil"), "list_sockets", `{"port": 9000}`)
		assert.Equal(t, []string{"tcp listen 0 0 127.0.0.1:9000 * 1\n"}, portable.lines())
		assert.Contains(t, portable.Notes[0], "queues")
	})
}

func TestListSocketsAsAnOrdinaryUser(t *testing.T) {
	t.Parallel()
	harness.Isolate(t, func(t *testing.T) {
		closeAtEnd[net.Listener](t)(net.Listen("tcp", "127.0.0.1:8080"))
		session := harness.Connect(t, harness.AsNobody(t, harness.Command(t)), nil)

		listed := harness.Call[listedSockets](t, session, "list_sockets", `{}`)
		require.Len(t, listed.Sockets, 1)
		assert.Zero(t, listed.Sockets[0].PID)
		assert.Contains(t, listed.Notes[0], "No owner can be seen")
		assert.Contains(t, session.Refusal(t, "list_sockets", `{"pid": 1}`), "hidden")
	})
}

type reportedNetwork struct {
	Notes      []string
	Interfaces []struct {
		Name      string
		MTU       *int
		Addresses []string
		SentBytes uint64 `json:"tx_total_bytes"`
	}
	Routes []struct {
		Destination, Gateway, Interface string
		Metric                          int
	}
}

func TestNetworkInfoAgreesWithIP(t *testing.T) {
	t.Parallel()
	harness.Isolate(t, func(t *testing.T) {
		iproute(t, "ip link set lo mtu 1234")
		iproute(t, "ip address add 198.51.100.7/24 dev lo")
		iproute(t, "ip route add 203.0.113.0/25 via 198.51.100.1 dev lo metric 70")
		closeAtEnd[net.Listener](t)(net.Listen("tcp", "127.0.0.1:8080"))
		closeAtEnd[net.Conn](t)((&net.Dialer{KeepAlive: -1}).Dial("tcp", "127.0.0.1:8080"))
		session := harness.Start(t)
		look := func() reportedNetwork {
			return harness.Call[reportedNetwork](t, session, "get_network_info", `{"duration_seconds": 0.1, "limit": 50}`)
		}

		var links []struct {
			Addresses []struct {
				Local     netip.Addr
				PrefixLen int
			} `json:"addr_info"`
			Stats64 struct{ TX struct{ Bytes uint64 } }
		}
		require.NoError(t, json.Unmarshal([]byte(iproute(t, "ip -json -statistics address show dev lo")), &links))
		var addresses []string
		for _, address := range links[0].Addresses {
			addresses = append(addresses, netip.PrefixFrom(address.Local, address.PrefixLen).String())
		}
		network := look()
		loopback := network.Interfaces[0]
		assert.Equal(t, "lo", loopback.Name)
		assert.ElementsMatch(t, addresses, loopback.Addresses)
		assert.Equal(t, links[0].Stats64.TX.Bytes, loopback.SentBytes)
		assert.Equal(t, "[{203.0.113.0/25 198.51.100.1 lo 70}]", fmt.Sprint(network.Routes))

		assert.Nil(t, loopback.MTU, "/sys still shows the namespace outside")
		assert.Contains(t, network.Notes[0], "another network namespace")
		if err := unix.Mount("sysfs", "/sys", "sysfs", 0, ""); err != nil {
			t.Skipf("a sysfs of this namespace cannot be mounted: %v", err)
		}
		assert.Equal(t, new(1234), look().Interfaces[0].MTU)
	})
}

// A proc tree other than /proc stands for a host: its network is that of its
// PID 1, wherever the server runs.
func TestTheHostsNetworkFromAContainer(t *testing.T) {
	t.Parallel()
	harness.Isolate(t, func(t *testing.T) {
		closeAtEnd[net.Listener](t)(net.Listen("tcp", "127.0.0.1:8080"))
		hostProc := t.TempDir()
		require.NoError(t, unix.Mount("/proc", hostProc, "", unix.MS_BIND, ""))
		t.Cleanup(func() { _ = unix.Unmount(hostProc, unix.MNT_DETACH) })
		server := harness.Command(t, "--procfs", hostProc)
		server.SysProcAttr = &unix.SysProcAttr{Cloneflags: unix.CLONE_NEWNET}

		listed := harness.Call[listedSockets](t, harness.Connect(t, server, nil), "list_sockets", `{}`)
		assert.Equal(t, []string{fmt.Sprintln("tcp listen 0 0 127.0.0.1:8080 *", os.Getpid())}, listed.lines())
		assert.Contains(t, listed.Notes[0], "Backlogs are unknown")
	})
}
