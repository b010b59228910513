// Package fdlink reads the links in /proc/PID/fd.
package fdlink

import (
	"strconv"
	"strings"

	"oslens.invalid/oslens.git/core/host"
)

// DeletedMark ends the link to a file whose name was removed.
const DeletedMark = " (deleted)"

// Parse reads a link such as "/var/log/a (deleted)", "socket:[42]" or "anon_inode:[eventfd]".
func Parse(fd int, target string) host.Descriptor {
	d := host.Descriptor{FD: fd, Kind: host.DescriptorOther, Target: target}
	kind, detail, _ := strings.Cut(target, ":")
	detail = strings.Trim(detail, "[]")
	switch {
	case kind == "socket" || kind == "pipe":
		d.Kind = host.DescriptorKind(kind)
		d.Inode, _ = strconv.ParseUint(detail, 10, 64)
	case kind == "anon_inode" && detail != "":
		d.Kind = host.DescriptorKind(detail)
	case kind == "/memfd":
		d.Kind, d.Target = host.DescriptorMemory, strings.TrimSuffix(target, DeletedMark)
	case strings.HasPrefix(target, "/dev/") && !strings.HasPrefix(target, "/dev/shm/"):
		d.Kind, d.Target = host.DescriptorDevice, strings.TrimSuffix(target, DeletedMark)
	case strings.HasPrefix(target, "/"):
		d.Kind = host.DescriptorFile
		d.Target, d.Deleted = strings.CutSuffix(target, DeletedMark)
	}
	return d
}
