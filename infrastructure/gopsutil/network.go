package gopsutil

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"runtime"

	gopsnet "github.com/shirou/gopsutil/v4/net"

	"oslens.invalid/oslens.git/core/host"
)

// needsNoProgram refuses where the library would run netstat or lsof.
func needsNoProgram(what string) error {
	if runtime.GOOS == "linux" || runtime.GOOS == "windows" {
		return nil
	}
	return fmt.Errorf("%s cannot be read on %s without running a program: %w", what, runtime.GOOS, errors.ErrUnsupported)
}

func (*source) NetworkCounters(ctx context.Context) (host.NetworkCounters, error) {
	var counters host.NetworkCounters
	if err := needsNoProgram("network counters"); err != nil {
		return counters, err
	}
	links, err := gopsnet.IOCountersWithContext(ctx, true)
	if err != nil {
		return counters, fmt.Errorf("network counters: %w", err)
	}
	for _, link := range links {
		counters.Interfaces = append(counters.Interfaces, host.InterfaceCounters{
			Name:     link.Name,
			Received: host.Traffic{Bytes: link.BytesRecv, Packets: link.PacketsRecv, Errors: link.Errin, Drops: link.Dropin},
			Sent:     host.Traffic{Bytes: link.BytesSent, Packets: link.PacketsSent, Errors: link.Errout, Drops: link.Dropout},
		})
	}
	missing := []string{"accept queue overflows", "UDP drops"}
	if protocols, err := gopsnet.ProtoCountersWithContext(ctx, []string{"tcp"}); err == nil && len(protocols) == 1 {
		counters.TCPSegmentsSent, counters.TCPRetransmitted = protocolCounter(protocols[0], "OutSegs"), protocolCounter(protocols[0], "RetransSegs")
	} else {
		missing = append(missing, "TCP retransmission")
	}
	counters.Notes = []string{unavailableNote(missing...)}
	return counters, nil
}

func protocolCounter(protocol gopsnet.ProtoCountersStat, name string) *uint64 {
	if value, ok := protocol.Stats[name]; ok && value >= 0 {
		return new(uint64(value))
	}
	return nil
}

// NetworkSetup asks the standard library, as gopsutil does, but keeps the flag that says a link runs.
func (*source) NetworkSetup(context.Context) (host.NetworkSetup, error) {
	links, err := net.Interfaces()
	if err != nil {
		// On Linux this takes a routing socket, which a sandbox may refuse.
		return host.NetworkSetup{}, fmt.Errorf("interface settings and routes: %w", err)
	}
	setup := host.NetworkSetup{Notes: []string{unavailableNote("routes", "link speeds")}}
	for _, link := range links {
		described := host.Interface{Name: link.Name, State: "down", MAC: link.HardwareAddr.String()}
		if link.Flags&net.FlagUp != 0 && link.Flags&net.FlagRunning != 0 {
			described.State = "up"
		}
		if link.MTU > 0 {
			described.MTU = &link.MTU
		}
		addresses, err := link.Addrs()
		if err != nil {
			setup.Notes = append(setup.Notes, unavailableNote("the addresses of "+link.Name))
		}
		for _, address := range addresses {
			if prefix, err := netip.ParsePrefix(address.String()); err == nil {
				described.Addresses = append(described.Addresses, prefix)
			}
		}
		setup.Interfaces = append(setup.Interfaces, described)
	}
	return setup, nil
}
