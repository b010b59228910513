package procfs

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"oslens.invalid/oslens.git/core/host"
)

func TestASavedTreeHasItsOwnKernelLogOrNone(t *testing.T) {
	records, err := savedFiles{"proc/kmsg": "4,1,2000000,-;hot\n", "proc/stat": "cpu 1 2\nbtime 1000\n"}.machine(t).KernelLog.KernelLog(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []host.KernelRecord{{Sequence: 1, Level: 4, Time: time.Unix(1002, 0), Message: "hot"}}, records)

	for _, files := range []savedFiles{{"proc/": ""}, {"proc/kmsg": ""}} {
		_, err = files.machine(t).KernelLog.KernelLog(t.Context())
		assert.ErrorIs(t, err, errors.ErrUnsupported)
	}
}
