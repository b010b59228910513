package procfs

import (
	"context"
	"errors"
	"io/fs"
	"math"
	"os"
	"slices"
	"strconv"

	"oslens.invalid/oslens.git/core/host"
)

// NetworkSetup reads files only. The usual way, a routing netlink socket, would
// also let a privileged server change routes.
func (s *source) NetworkSetup(ctx context.Context) (host.NetworkSetup, error) {
	dir := s.netDir()
	var missing unread
	routes, err := readRoutes(ctx, dir.path("route"), parseRoute)
	missing.add(err)
	ipv4, err := dir.ipv4Addresses(ctx, routes)
	missing.add(err)
	ipv6Routes, err := readRoutes(ctx, dir.path("ipv6_route"), parseIPv6Route)
	if !errors.Is(err, fs.ErrNotExist) { // the IPv6 files are absent when IPv6 is off
		missing.add(err)
	}
	ipv6 := parseIfInet6(new(unread).file(dir.path("if_inet6")))

	setup := host.NetworkSetup{Routes: slices.Concat(routes, ipv6Routes)}
	for _, prefix := range ipv4[""] {
		setup.OtherAddresses = append(setup.OtherAddresses, prefix.Addr())
	}
	counters := parseNetDev(missing.file(dir.path("dev")))
	setup.Notes = missing.notes()
	sysfsAgrees := !isLiveProc(string(dir)) || s.sysfsShows(dir, counters)
	if !sysfsAgrees {
		setup.Notes = append(setup.Notes, "State, MAC, MTU and speed are unavailable: "+s.sysPath("class", "net")+" is missing or shows another network namespace.")
	}
	for _, counted := range counters {
		link := host.Interface{Name: counted.Name, Addresses: slices.Concat(ipv4[counted.Name], ipv6[counted.Name])}
		if link.Name != "lo" && len(ipv4[link.Name]) > 1 {
			setup.Notes = append(setup.Notes, "The IPv4 addresses of "+link.Name+" are inferred from its subnets; one may be set on another interface.")
		}
		if sysfsAgrees {
			s.readLink(&link)
		}
		setup.Interfaces = append(setup.Interfaces, link)
	}
	return setup, ctx.Err()
}

// sysfsShows reports whether /sys/class/net, which shows the namespace of whoever
// mounted it, shows that of dir. Names alone do not tell, as every container has lo
// and eth0: each packet count must also lie between two readings of net/dev.
func (s *source) sysfsShows(dir netDir, before []host.InterfaceCounters) bool {
	entries, _ := os.ReadDir(s.sysPath("class", "net"))
	inSysfs := map[string]uint64{}
	for _, entry := range entries {
		if packets, err := readUint(s.sysPath("class", "net", entry.Name(), "statistics", "tx_packets")); err == nil {
			inSysfs[entry.Name()] = packets
		}
	}
	after := map[string]uint64{}
	for _, link := range parseNetDev(new(unread).file(dir.path("dev"))) {
		after[link.Name] = link.Sent.Packets
	}
	for _, link := range before {
		later, stayed := after[link.Name]
		if packets, shown := inSysfs[link.Name]; stayed && (!shown || packets < link.Sent.Packets || packets > later) {
			return false
		}
	}
	return len(inSysfs) <= max(len(before), len(after))
}

func (s *source) readLink(link *host.Interface) {
	attribute := func(name string) string {
		text, _ := readText(s.sysPath("class", "net", link.Name, name)) // speed, for one, fails on a link that is down
		return text
	}
	positive := func(name string) *int {
		n, ok := parseUint(attribute(name))
		return optional(int(n), ok && n > 0 && n < math.MaxInt32)
	}
	link.State, link.MAC, link.MTU, link.SpeedMbps = attribute("operstate"), attribute("address"), positive("mtu"), positive("speed")
	// Drivers that cannot sense a carrier, the loopback among them, say "unknown" while they are up.
	const flagUp = 1
	if flags, _ := strconv.ParseUint(attribute("flags"), 0, 32); link.State == "unknown" && flags&flagUp != 0 {
		link.State = "up"
	}
}
