package network

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"time"

	"oslens.invalid/oslens.git/core/host"
	"oslens.invalid/oslens.git/core/internal/human"
	"oslens.invalid/oslens.git/core/internal/rates"
)

type interfaceRow struct {
	Name      string     `json:"name"`
	State     *string    `json:"state"`
	MAC       *string    `json:"mac"`
	MTU       *int       `json:"mtu"`
	SpeedMbps *int       `json:"speed_mbps"`
	Addresses []string   `json:"addresses"`
	Received  *direction `json:"received"`
	Sent      *direction `json:"sent"`
	NewErrors *uint64    `json:"new_errors" description:"During the sample, in both directions."`
	NewDrops  *uint64    `json:"new_drops" description:"During the sample, in both directions."`
}

type direction struct {
	BytesPerSecond   *float64 `json:"bytes_per_second"`
	PacketsPerSecond *float64 `json:"packets_per_second"`
	TotalBytes       uint64   `json:"total_bytes"`
	TotalPackets     uint64   `json:"total_packets"`
	TotalErrors      uint64   `json:"total_errors"`
	TotalDrops       uint64   `json:"total_drops"`
}

// interfaceRows joins counters and settings by name; either may be missing.
func interfaceRows(counted []rates.Interface, configured []host.Interface, elapsed time.Duration) []interfaceRow {
	rows := map[string]interfaceRow{}
	for _, link := range configured {
		row := interfaceRow{Name: link.Name, State: human.Known(link.State), MAC: human.Known(link.MAC), MTU: link.MTU, SpeedMbps: link.SpeedMbps}
		for _, address := range link.Addresses {
			row.Addresses = append(row.Addresses, address.String())
		}
		rows[link.Name] = row
	}
	for _, link := range counted {
		row := rows[link.Total.Name]
		row.Name = link.Total.Name
		row.Received, row.Sent = newDirection(link.Total.Received, link.Received, elapsed), newDirection(link.Total.Sent, link.Sent, elapsed)
		if link.Received != nil {
			row.NewErrors, row.NewDrops = new(link.Received.Errors+link.Sent.Errors), new(link.Received.Drops+link.Sent.Drops)
		}
		rows[row.Name] = row
	}
	return slices.SortedFunc(maps.Values(rows), func(a, b interfaceRow) int {
		return cmp.Or(cmp.Compare(b.newFaults(), a.newFaults()), byTraffic(a, b))
	})
}

func newDirection(total host.Traffic, during *host.Traffic, elapsed time.Duration) *direction {
	out := &direction{TotalBytes: total.Bytes, TotalPackets: total.Packets, TotalErrors: total.Errors, TotalDrops: total.Drops}
	if during != nil {
		out.BytesPerSecond = human.Rounded(rates.Of(during.Bytes, elapsed), 1)
		out.PacketsPerSecond = human.Rounded(rates.Of(during.Packets, elapsed), 1)
	}
	return out
}

// byTraffic puts the busiest first: now, else since boot.
func byTraffic(a, b interfaceRow) int {
	return cmp.Or(cmp.Compare(b.bytesPerSecond(), a.bytesPerSecond()), cmp.Compare(b.totalBytes(), a.totalBytes()),
		cmp.Compare(len(b.Addresses), len(a.Addresses)), cmp.Compare(a.Name, b.Name))
}

func (r interfaceRow) hasRates() bool { return r.Received != nil && r.Received.BytesPerSecond != nil }

func (r interfaceRow) bytesPerSecond() float64 {
	if !r.hasRates() {
		return 0
	}
	return *r.Received.BytesPerSecond + *r.Sent.BytesPerSecond
}

func (r interfaceRow) totalBytes() float64 {
	if r.Received == nil {
		return 0
	}
	return float64(r.Received.TotalBytes) + float64(r.Sent.TotalBytes)
}

func (r interfaceRow) newFaults() uint64 {
	if r.NewErrors == nil {
		return 0
	}
	return *r.NewErrors + *r.NewDrops
}

// describe words the interface that leads by traffic.
func (r interfaceRow) describe() string {
	name := r.Name
	if len(r.Addresses) > 0 {
		name += " (" + r.Addresses[0] + ")"
	}
	switch {
	case r.Received == nil:
		return "Traffic is unknown; the interface with the most addresses is " + name + "."
	case r.bytesPerSecond() > 0:
		return fmt.Sprintf("The busiest interface is %s: %s/s in, %s/s out.", name, human.Bytes(*r.Received.BytesPerSecond), human.Bytes(*r.Sent.BytesPerSecond))
	}
	return fmt.Sprintf("No traffic was measured; %s has carried the most, %s in and %s out.", name, human.Bytes(r.Received.TotalBytes), human.Bytes(r.Sent.TotalBytes))
}

func addressText(address netip.Addr) *string {
	if !address.IsValid() {
		return nil
	}
	return new(address.String())
}
