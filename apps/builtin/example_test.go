package builtin_test

import (
	"context"
	"fmt"
	"os"

	"oslens.invalid/oslens.git/apps/builtin"
	"oslens.invalid/oslens.git/apps/server"
	"oslens.invalid/oslens.git/core/host"
	"oslens.invalid/oslens.git/core/tool"
	"oslens.invalid/oslens.git/core/toolset/memory"
	"oslens.invalid/oslens.git/core/toolset/network"
)

func ExampleToolsets() {
	server.New("mine", builtin.Toolsets(memory.Tools, network.Tools)).Main()
}

// appliance is a host.MemorySource for some other machine than this one.
type appliance struct{}

func (appliance) Memory(context.Context) (host.Memory, error) {
	return host.Memory{TotalBytes: 8 << 30, AvailableBytes: 2 << 30, Source: "appliance"}, nil
}

// headroom is a toolset of the program's own, which gets the same ports as the built-in ones.
func headroom(machine host.Machine) []tool.Tool {
	spec := tool.Spec{Name: "get_headroom", Toolset: "capacity", Effect: tool.ReadOnly, Description: "Say how much memory is left."}
	return []tool.Tool{tool.New(spec, func(ctx context.Context, _ struct{}) (tool.Result, error) {
		reading, err := machine.Memory.Memory(ctx)
		return tool.Result{Summary: fmt.Sprintf("%d MiB are left.", reading.AvailableBytes>>20)}, err
	})}
}

func ExampleSwap() {
	s := server.New("mine",
		builtin.Toolsets(memory.Tools, headroom),
		builtin.Swap(func(m *host.Machine) { m.Memory = appliance{} }),
	)
	s.Run(context.Background(), []string{"call", "get_headroom"}, nil, os.Stdout, os.Stderr)
	// Output: 2048 MiB are left.
}
