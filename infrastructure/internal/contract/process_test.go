package contract

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"oslens.invalid/oslens.git/core/host"
)

// absentPID is above every platform's highest.
const absentPID = 1<<31 - 2

func TestMemoryAddsUp(t *testing.T) {
	onEachAdapter(t, func(t *testing.T, machine host.Machine) {
		m, err := machine.Memory.Memory(t.Context())
		require.NoError(t, err)
		assert.Greater(t, m.TotalBytes, uint64(64<<20))
		assert.Less(t, m.AvailableBytes, m.TotalBytes)
		assert.Less(t, m.FreeBytes, m.TotalBytes)
		require.NotNil(t, m.Swap)
		assert.LessOrEqual(t, m.Swap.FreeBytes, m.Swap.TotalBytes)
	})
}

func TestCPUTimeAdvances(t *testing.T) {
	onEachAdapter(t, func(t *testing.T, machine host.Machine) {
		before, err := machine.CPU.CPU(t.Context())
		require.NoError(t, err)
		assert.GreaterOrEqual(t, len(before.PerCPU), runtime.NumCPU())
		assert.Eventually(t, func() bool {
			after, err := machine.CPU.CPU(t.Context())
			return err == nil && after.Total.User+after.Total.Idle > before.Total.User+before.Total.Idle
		}, 10*time.Second, 10*time.Millisecond)
	})
}

func TestTheTableHoldsThisProcess(t *testing.T) {
	onEachAdapter(t, func(t *testing.T, machine host.Machine) {
		table, err := machine.Processes.Processes(t.Context(), 0)
		require.NoError(t, err)
		assert.Equal(t, os.Getpid(), table.SelfPID)
		assert.True(t, slices.IsSortedFunc(table.Processes, func(a, b host.Process) int { return a.PID - b.PID }))
		listed := slices.IndexFunc(table.Processes, func(p host.Process) bool { return p.PID == os.Getpid() })
		require.GreaterOrEqual(t, listed, 0)

		p, err := machine.Processes.Process(t.Context(), os.Getpid(), ^host.ProcessFields(0))
		require.NoError(t, err)
		assert.Equal(t, table.Processes[listed].Start, p.Start, "a process keeps its identity")
		assert.Equal(t, os.Getppid(), p.PPID)
		assert.Contains(t, filepath.Base(os.Args[0]), p.Name)
		assert.NotEmpty(t, p.User)
		assert.WithinDuration(t, time.Now(), *p.StartedAt, 15*time.Minute)
		assert.Greater(t, *p.RSSBytes, uint64(1<<20))
		assert.Greater(t, *p.ThreadCount, 1)
		assert.GreaterOrEqual(t, *p.OpenFDs, uint64(3))
		assert.Equal(t, map[int][]string{p.PID: os.Args}, machine.Commands.CommandLines(t.Context(), []int{p.PID, absentPID}))
		if runtime.GOOS == "linux" {
			assert.Equal(t, uint32(os.Geteuid()), *p.UID)
			assert.Greater(t, *p.MaxFDs, *p.OpenFDs)
			require.Greater(t, len(p.Threads), 1)
			assert.NotNil(t, p.Threads[1].Switches)
		}
	})
}

func TestAnAbsentProcessIsAnError(t *testing.T) {
	onEachAdapter(t, func(t *testing.T, machine host.Machine) {
		_, err := machine.Processes.Process(t.Context(), absentPID, 0)
		assert.ErrorIs(t, err, host.ErrNoProcess)
		_, err = machine.Processes.Process(t.Context(), 1<<32+os.Getpid(), 0)
		assert.ErrorIs(t, err, host.ErrNoProcess, "a PID must not wrap around")
	})
}

func TestMappingsAreInBytes(t *testing.T) {
	onEachAdapter(t, func(t *testing.T, machine host.Machine) {
		space, err := machine.Mappings.Mappings(t.Context(), os.Getpid())
		requireOrSkipUnsupported(t, err)
		program, err := os.Executable()
		require.NoError(t, err)
		at := slices.IndexFunc(space.Groups, func(g host.MappingGroup) bool { return g.Path == program })
		require.GreaterOrEqual(t, at, 0)
		group := space.Groups[at]
		assert.Greater(t, group.RSSBytes, uint64(256<<10))
		assert.Equal(t, group.RSSBytes, *group.PrivateBytes+*group.SharedBytes)
		assert.Greater(t, *space.PSSBytes, uint64(256<<10))
	})
}

func TestADeletedFileIsStillOpen(t *testing.T) {
	onEachAdapter(t, func(t *testing.T, machine host.Machine) {
		_, err := machine.Descriptors.Descriptors(t.Context(), os.Getpid())
		requireOrSkipUnsupported(t, err)
		file, err := os.Create(filepath.Join(t.TempDir(), "held"))
		require.NoError(t, err)
		defer file.Close()
		require.NoError(t, os.Remove(file.Name()))

		descriptors, err := machine.Descriptors.Descriptors(t.Context(), os.Getpid())
		require.NoError(t, err)
		at := slices.IndexFunc(descriptors, func(d host.Descriptor) bool { return d.FD == int(file.Fd()) })
		require.GreaterOrEqual(t, at, 0)
		assert.Equal(t, "held", filepath.Base(descriptors[at].Target))
		assert.Equal(t, host.DescriptorFile, descriptors[at].Kind)
		assert.True(t, descriptors[at].Deleted)
	})
}
