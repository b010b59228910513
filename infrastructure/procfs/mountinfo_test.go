package procfs

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"oslens.invalid/oslens.git/core/host"
)

const sampleMountinfo = `22 1 8:1 / / rw,relatime shared:1 - ext4 /dev/sda1 rw,errors=remount-ro
23 22 0:5 / /proc rw - proc proc rw
24 22 259:300 /sub /a ro master:2 shared:3 - xfs /dev/nvme0n1 rw
25 22 259:300 / /mnt/my\040disk\134\012 rw - xfs /dev/nvme0n1 rw
26 22 259:300 / /mnt/a/much/longer/name ro - xfs /dev/nvme0n1 rw
27 22 0:30 / /tmp rw - tmpfs  ro,size=1k
this line is damaged
28 22 0:31 / /net rw - autofs systemd-1 rw
`

func savedMounts(t *testing.T, files savedFiles) []host.FileSystem {
	t.Helper()
	fileSystems, err := files.machine(t).FileSystems.FileSystems(t.Context())
	require.NoError(t, err)
	for i := range fileSystems {
		require.ErrorIs(t, fileSystems[i].Err, errors.ErrUnsupported)
		require.Nil(t, fileSystems[i].Usage, "this machine's figures are not the saved one's")
		fileSystems[i].Err = nil
	}
	return fileSystems
}

func TestMountsAreDecodedAndMergedByDevice(t *testing.T) {
	assert.Equal(t, []host.FileSystem{
		{Device: "/dev/sda1", DeviceNumber: 0x801, Type: "ext4", Mountpoint: "/"},
		{Device: "/dev/nvme0n1", DeviceNumber: 0x11032c, Type: "xfs", Mountpoint: "/mnt/my disk\\\n", OtherMountpoints: []string{"/a", "/mnt/a/much/longer/name"}},
		{DeviceNumber: 30, Type: "tmpfs", Mountpoint: "/tmp", ReadOnly: true},
	}, savedMounts(t, savedFiles{"proc/self/mountinfo": sampleMountinfo}))
}

func TestMountsWithoutMountinfo(t *testing.T) {
	assert.Equal(t, []host.FileSystem{
		{Device: "/dev/sda1", Type: "ext4", Mountpoint: "/", OtherMountpoints: []string{"/my bind"}},
		{Device: "tmpfs", Type: "tmpfs", Mountpoint: "/run"},
		{Device: "tmpfs", Type: "tmpfs", Mountpoint: "/tmp", ReadOnly: true},
	}, savedMounts(t, savedFiles{"proc/mounts": "/dev/sda1 / ext4 rw 0 0\n/dev/sda1 /my\\040bind ext4 rw 0 0\ntmpfs /run tmpfs rw 0 0\ntmpfs /tmp tmpfs ro 0 0\n"}))

	_, err := savedFiles{"proc/": ""}.machine(t).FileSystems.FileSystems(t.Context())
	assert.ErrorIs(t, err, fs.ErrNotExist)
}

func TestTwentyThousandMountsAreAllRead(t *testing.T) {
	var table strings.Builder
	for i := 2; i < 20_002; i++ {
		fmt.Fprintf(&table, "%d 1 0:%[1]d / /var/lib/kubelet/pods/%[1]d/volumes rw,relatime - tmpfs tmpfs rw,size=65536k\n", i)
	}
	require.Greater(t, table.Len(), 1<<20)
	assert.Len(t, savedMounts(t, savedFiles{"proc/1/mountinfo": table.String()}), 20_000)
	assert.Len(t, reachableMounts(parseMountTable(table.String())), 20_000)
}

func TestCoveredMountsAreLeftOut(t *testing.T) {
	var reachable []string
	for _, mount := range reachableMounts(parseMountTable(`1 1 0:1 / / rw - rootfs initramfs rw
9 3 0:9 / /data rw - tmpfs listed-before-its-parent rw
2 1 0:2 / / rw - ext4 root rw
3 2 0:3 / /data rw - tmpfs covered rw
4 3 0:4 / /data/below rw - tmpfs covered-with-its-parent rw
5 2 0:5 / /srv/app rw - tmpfs covered-from-above rw
6 2 0:6 / /srv rw - tmpfs srv rw
7 2 0:7 / /srv2 rw - tmpfs srv2 rw
`)) {
		reachable = append(reachable, mount.Device)
	}
	assert.Equal(t, []string{"listed-before-its-parent", "root", "srv", "srv2"}, reachable)
}

func FuzzMountTable(f *testing.F) {
	f.Add(sampleMountinfo, "/mnt/my disk")
	f.Add("1 2 0:1 / /a rw - x y rw\n2 1 0:2 / /a rw - x y rw\n", "/ - \\040\n")
	f.Fuzz(func(t *testing.T, table, point string) {
		assert.LessOrEqual(t, len(storing(reachableMounts(parseMountTable(table)))), strings.Count(table, "\n")+1)

		asTheKernelWrites := strings.NewReplacer(" ", `\040`, "\t", `\011`, "\n", `\012`, `\`, `\134`).Replace("/" + point)
		lines := parseMountTable("2 1 0:9 / " + asTheKernelWrites + " rw - tmpfs none rw\n")
		require.Len(t, lines, 1)
		assert.Equal(t, "/"+point, lines[0].Point)
	})
}
