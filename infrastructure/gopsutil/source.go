// Package gopsutil reads a machine through shirou/gopsutil: the source for
// macOS and Windows, and an alternative on Linux.
package gopsutil

import (
	"oslens.invalid/oslens.git/core/host"
	"oslens.invalid/oslens.git/infrastructure/internal/bounded"
	"oslens.invalid/oslens.git/infrastructure/internal/kmsg"
)

type source struct {
	// Reads that a stuck process can block.
	commandReads bounded.Reads[int, []string]
	mappingReads bounded.Reads[int, host.Mappings]
}

// New returns the ports that read this machine. What the platform cannot
// provide fails with errors.ErrUnsupported.
func New() host.Machine {
	s := &source{}
	var machine host.Machine
	// Memory, processes and CPU.
	machine.Memory, machine.Mappings, machine.CPU = s, s, s
	machine.Processes, machine.Commands, machine.Descriptors = s, s, s

	// File systems, disks and the kernel log.
	machine.FileSystems = &mountSource{}
	machine.Disks, machine.KernelLog = s, kmsg.Device{}

	// The system, its cgroups and its network.
	machine.System, machine.Cgroups, machine.Network, machine.Sockets = s, s, s, s

	return machine
}
