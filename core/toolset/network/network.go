// Package network is the toolset for interfaces, routes and sockets.
package network

import (
	"oslens.invalid/oslens.git/core/host"
	"oslens.invalid/oslens.git/core/tool"
)

const toolset = "network"

// Tools returns the network toolset.
func Tools(machine host.Machine) []tool.Tool {
	return []tool.Tool{
		getNetworkInfo(machine.Network),
		listSockets(machine.Sockets),
	}
}
