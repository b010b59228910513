package diagnose

import (
	"syscall"
	"testing"

	"oslens.invalid/oslens.git/core/host"
)

func TestFileSystems(t *testing.T) {
	cases{
		"fullest first": {func(w *world) { w.mount("/", 89); w.mount("/a", 91); w.mount("/b", 93) }, "filesystem_full /b; filesystem_full /a"},
		"read-only":     {func(w *world) { w.mount("/ro", 100).ReadOnly = true }, ""},
		"an image":      {func(w *world) { w.mount("/snap", 100).Type = "squashfs" }, ""},
		"inodes":        {func(w *world) { w.mount("/mail", 5).Usage.Inodes = &host.InodeUsage{Total: 100, Used: 100} }, "inodes_full! /mail"},
		"a dead server": {func(w *world) { *w.mount("/ssh", 0) = host.FileSystem{Mountpoint: "/ssh", Err: syscall.ENOTCONN} }, "hung_mount! /ssh"},
		"forbidden":     {func(w *world) { *w.mount("/ssh", 0) = host.FileSystem{Mountpoint: "/ssh", Err: syscall.EACCES} }, ""},
	}.run(t)
}

func TestDeletedFiles(t *testing.T) {
	hold := func(holders int, device, disk uint64) func(*world) {
		return func(w *world) {
			w.mount("/", 10)
			w.mount("/var", 10)
			w.mount("/var/l", 10)
			w.mount("/small", 10).Usage.TotalBytes = 4 * mib
			w.addMany(10, holders, actor{})
			for i := range holders {
				w.DeletedFiles.Value[10+i] = []host.Descriptor{{Target: "/var/log/a", Device: device, Inode: 7, SizeBytes: new(uint64(gib)), DiskBytes: &disk}}
			}
		}
	}
	cases{
		"large":                     {hold(1, 1, 50*mib), "deleted_open_files 10 /"},
		"found by its path":         {hold(1, 77, 50*mib), "deleted_open_files 10 /var"},
		"large for its file system": {hold(1, 4, mib), "deleted_open_files 10 /small"},
		"sparse":                    {hold(1, 1, 4*kib), ""},
		"small, with many a holder": {hold(30, 1, mib), ""},
	}.run(t)
}

func TestHeavyIO(t *testing.T) {
	disk := func(w *world, busySeconds float64, bytes uint64) {
		w.Opening.Disks.Value = []host.Disk{{Name: "sda", BusyTime: new(duration(0))}}
		w.Closing.Disks.Value = []host.Disk{{Name: "sda", BusyTime: new(duration(busySeconds)), Writes: host.DiskRequests{Bytes: bytes}}}
	}
	cases{
		"many bytes":                 {one(actor{written: 40 * mib}), "heavy_io 10"},
		"a log":                      {func(w *world) { w.add(10, actor{written: mib}); disk(w, 0.1, 3*mib) }, ""},
		"small synchronous writes":   {func(w *world) { w.add(10, actor{written: mib}); disk(w, 2.7, 9*mib) }, "heavy_io 10"},
		"a bystander on a busy disk": {func(w *world) { w.add(10, actor{written: mib}); disk(w, 2.9, gib) }, "heavy_io"},
		"a parent that reaps an old writer": {func(w *world) {
			w.add(10, actor{written: gib})
			w.add(11, actor{ppid: 10})
			w.end()
			w.add(12, actor{ppid: 11})
			w.end()
			w.Opening.Processes.Value.Processes[3].IO.WriteBytes = 3 * gib
		}, ""},
	}.run(t)
}
