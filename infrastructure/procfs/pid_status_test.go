package procfs

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"oslens.invalid/oslens.git/core/host"
)

func TestASavedProcessNeedsNoStat(t *testing.T) {
	files := savedFiles{"proc/7/status": "Name:\tdb\nState:\tS (sleeping)\nPPid:\t40\nVmSize:\t8 kB\nVmRSS:\t4 kB\n"}
	p := files.process(t, 7)
	assert.Equal(t, []any{"db", host.StateSleeping, 40, uint64(4096)}, []any{p.Name, p.State, p.PPID, *p.RSSBytes})
	assert.Nil(t, p.CPUTime)

	machine := files.machine(t)
	_, err := machine.Mappings.Mappings(t.Context(), 7)
	assert.ErrorIs(t, err, errors.ErrUnsupported)
	_, err = machine.Processes.Process(t.Context(), 8, 0)
	assert.ErrorIs(t, err, host.ErrNoProcess)
}

func TestFiguresThatSmapsLacksAreUnknown(t *testing.T) {
	machine := savedFiles{"proc/7/smaps": "00400000-00452000 r-xp 00000000 08:02 17 /a\nSize: 8 kB\nRss: 4 kB\nSwap: 0 kB\n"}.machine(t)
	got, err := machine.Mappings.Mappings(t.Context(), 7)
	require.NoError(t, err)
	want := host.Mappings{Groups: []host.MappingGroup{{Path: "/a", SizeBytes: 8192, RSSBytes: 4096}}, SwapBytes: new(uint64), Source: sourceName}
	assert.Equal(t, want, got)
}
