package gopsutil

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/shirou/gopsutil/v4/disk"

	"oslens.invalid/oslens.git/core/host"
	"oslens.invalid/oslens.git/infrastructure/internal/bounded"
	"oslens.invalid/oslens.git/infrastructure/internal/mounts"
)

// mountSource implements host.FileSystemSource. gopsutil ignores its contexts
// here, so everything that can hang goes through a prober.
type mountSource struct {
	table  mounts.Prober[[]mounts.Mount]
	usages mounts.Prober[measuredMount]
}

type measuredMount struct {
	usage        *host.FileSystemUsage
	deviceNumber uint64
}

func (s *mountSource) FileSystems(ctx context.Context) ([]host.FileSystem, error) {
	listed, err := s.table.Ask(ctx, []string{"table"}, func(int) ([]mounts.Mount, error) { return mountTable() })
	if err != nil {
		return nil, err
	}
	if listed[0].Err != nil {
		return nil, fmt.Errorf("listing the mounts: %w", listed[0].Err)
	}
	table := slices.Clone(listed[0].Value) // calls made at the same time share the answer
	points := make([]string, len(table))
	for i, mount := range table {
		points[i] = mount.Point
	}
	answers, err := s.usages.Ask(ctx, points, func(i int) (measuredMount, error) { return measureMount(points[i]) })
	if err != nil {
		return nil, err
	}
	answerAt := make(map[string]bounded.Answer[measuredMount], len(table))
	for i, answer := range answers {
		table[i].DeviceNumber, answerAt[points[i]] = answer.Value.deviceNumber, answer
	}
	fileSystems := mounts.Merge(table)
	for i, fileSystem := range fileSystems {
		answer := answerAt[fileSystem.Mountpoint]
		fileSystems[i].Usage, fileSystems[i].Err = answer.Value.usage, answer.Err
	}
	return mounts.WithoutSizeless(fileSystems), nil
}

func mountTable() ([]mounts.Mount, error) {
	partitions, err := disk.Partitions(true)
	if len(partitions) == 0 { // on Windows, an error comes with the drives that did answer
		return nil, err
	}
	table := make([]mounts.Mount, len(partitions))
	for i, p := range partitions {
		table[i] = mounts.Mount{
			Device: p.Device, Type: p.Fstype, Point: p.Mountpoint,
			ReadOnly: slices.Contains(p.Opts, "ro"), Partial: slices.Contains(p.Opts, "bind"),
		}
	}
	return slices.DeleteFunc(mounts.LastOnEachPoint(table), func(m mounts.Mount) bool { return mounts.IsPseudo(m.Type) }), nil
}

func measureMount(point string) (measuredMount, error) {
	if strings.HasSuffix(point, ":") { // "C:" alone is the current directory on that drive
		point += "/"
	}
	u, err := disk.Usage(point)
	if err != nil {
		return measuredMount{}, err
	}
	return measuredMount{mounts.Usage(u.Total, u.Total-u.Used, u.Free, u.InodesTotal, u.InodesFree), deviceNumberAt(point)}, nil
}
