package contract

import (
	"os"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"oslens.invalid/oslens.git/core/host"
)

func TestSystemIdentityAgreesWithTheRuntime(t *testing.T) {
	onEachAdapter(t, func(t *testing.T, machine host.Machine) {
		t.Helper()
		identity, err := machine.System.SystemIdentity(t.Context())
		require.NoError(t, err)
		hostname, err := os.Hostname()
		require.NoError(t, err)

		assert.Equal(t, hostname, identity.Hostname)
		assert.Equal(t, runtime.GOOS, identity.OS)
		assert.Equal(t, new(runtime.NumCPU()), identity.UsableCPUs)
		require.NotNil(t, identity.CPUs)
		assert.GreaterOrEqual(t, *identity.CPUs, runtime.NumCPU())
		require.NotNil(t, identity.Uptime)
		assert.Positive(t, *identity.Uptime)
	})
}

func TestSystemLoadNamesWhatItLacks(t *testing.T) {
	onEachAdapter(t, func(t *testing.T, machine host.Machine) {
		t.Helper()
		load, err := machine.System.SystemLoad(t.Context())
		require.NoError(t, err)
		complete := load.Average != nil && load.Pressure.CPU.Some != nil && load.OpenFiles != nil && load.Tasks != nil
		assert.True(t, complete || len(load.Notes) > 0, "%+v", load)

		privileges, err := machine.System.Privileges(t.Context())
		require.NoError(t, err)
		assert.Equal(t, os.Geteuid() == 0, privileges.Root)
		assert.NotEmpty(t, privileges.User)
	})
}

func TestTheReaderIsAMemberOfSomeCgroup(t *testing.T) {
	onEachAdapter(t, func(t *testing.T, machine host.Machine) {
		t.Helper()
		table, err := machine.Cgroups.Cgroups(t.Context())
		requireOrSkipUnsupported(t, err)
		assert.True(t, slices.ContainsFunc(table.Cgroups, func(cgroup host.Cgroup) bool {
			members, _ := machine.Cgroups.CgroupMembers(t.Context(), host.ControllerMemory, []string{cgroup.Path})
			return slices.Contains(members[cgroup.Path], os.Getpid())
		}))
	})
}
