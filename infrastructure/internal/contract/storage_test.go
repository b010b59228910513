package contract

import (
	"errors"
	"io/fs"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"oslens.invalid/oslens.git/core/host"
)

func TestEachFileSystemComesOnceWithFiguresOrAReason(t *testing.T) {
	onEachAdapter(t, func(t *testing.T, machine host.Machine) {
		fileSystems, err := machine.FileSystems.FileSystems(t.Context())
		require.NoError(t, err)
		require.True(t, slices.ContainsFunc(fileSystems, func(f host.FileSystem) bool { return f.Usage != nil }))
		points, devices := map[string]bool{}, map[uint64]bool{}
		for _, f := range fileSystems {
			for _, point := range append([]string{f.Mountpoint}, f.OtherMountpoints...) {
				assert.False(t, points[point], "%s is listed twice", point)
				points[point] = true
			}
			assert.False(t, f.DeviceNumber != 0 && devices[f.DeviceNumber], "the device of %s is listed twice", f.Mountpoint)
			devices[f.DeviceNumber] = true
			require.NotEqual(t, f.Usage == nil, f.Err == nil, f.Mountpoint)
			if u := f.Usage; u != nil {
				assert.Positive(t, u.TotalBytes, f.Mountpoint)
				assert.LessOrEqual(t, u.UsedBytes, u.TotalBytes, f.Mountpoint)
			}
		}
		assert.False(t, points["/proc"], "it cannot fill up")
	})
}

func TestDiskCountersAreOfWholeDevicesAndOnlyGrow(t *testing.T) {
	onEachAdapter(t, func(t *testing.T, machine host.Machine) {
		before, err := machine.Disks.Disks(t.Context())
		if errors.Is(err, fs.ErrNotExist) || err == nil && len(before) == 0 {
			t.Skip("this machine shows no disks")
		}
		require.NoError(t, err)
		after, err := machine.Disks.Disks(t.Context())
		require.NoError(t, err)
		for _, then := range before {
			assert.NoFileExists(t, "/sys/class/block/"+then.Name+"/partition")
			at := slices.IndexFunc(after, func(now host.Disk) bool { return now.Name == then.Name })
			if at >= 0 && !then.Stacked { // loop devices come and go
				assert.GreaterOrEqual(t, after[at].Reads.Bytes, then.Reads.Bytes, then.Name)
				assert.GreaterOrEqual(t, after[at].Writes.Count, then.Writes.Count, then.Name)
			}
		}
	})
}

func TestTheKernelLogIsInOrderAndNotConsumed(t *testing.T) {
	onEachAdapter(t, func(t *testing.T, machine host.Machine) {
		first, err := machine.KernelLog.KernelLog(t.Context())
		if errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist) || err == nil && len(first) == 0 {
			t.Skip("the kernel log is closed to this user")
		}
		requireOrSkipUnsupported(t, err)
		newest := first[len(first)-1]
		assert.True(t, slices.IsSortedFunc(first, func(a, b host.KernelRecord) int { return int(a.Sequence) - int(b.Sequence) }))
		assert.WithinRange(t, newest.Time, time.Unix(0, 0), time.Now().Add(time.Hour))

		second, err := machine.KernelLog.KernelLog(t.Context())
		require.NoError(t, err)
		assert.True(t, slices.ContainsFunc(second, func(r host.KernelRecord) bool { return r.Sequence == newest.Sequence }))
	})
}
