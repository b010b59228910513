package gopsutil

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/user"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/shirou/gopsutil/v4/cpu"
	gopshost "github.com/shirou/gopsutil/v4/host"
	"github.com/shirou/gopsutil/v4/load"
	"github.com/shirou/gopsutil/v4/mem"

	"oslens.invalid/oslens.git/core/host"
)

// SystemIdentity avoids the library's host.Info, which runs programs and, on
// Linux, reads the environment of PID 1.
func (*source) SystemIdentity(ctx context.Context) (host.SystemIdentity, error) {
	identity := host.SystemIdentity{OS: runtime.GOOS, UsableCPUs: new(runtime.NumCPU())}
	var missing []string
	known := func(what string, err error) bool {
		if err != nil {
			missing = append(missing, what)
		}
		return err == nil
	}
	var err error
	identity.Hostname, err = os.Hostname()
	known("the host name", err)
	identity.Kernel, err = gopshost.KernelVersionWithContext(ctx)
	known("the kernel version", err)
	identity.Architecture, err = gopshost.KernelArch()
	known("the architecture", err)
	identity.Distribution, err = distribution(ctx)
	known("the distribution", err)
	if models, err := cpu.InfoWithContext(ctx); known("the CPU model", err) && len(models) > 0 {
		identity.CPUModel = models[0].ModelName
	}
	if count, err := cpu.CountsWithContext(ctx, true); known("the number of CPUs", err) && count > 0 {
		identity.CPUs = &count
	}
	if memory, err := mem.VirtualMemoryWithContext(ctx); known("the size of memory", err) {
		identity.MemoryBytes = &memory.Total
	}
	if seconds, err := gopshost.UptimeWithContext(ctx); known("the uptime", err) {
		identity.Uptime = new(time.Duration(seconds) * time.Second)
	}
	missing = append(missing, "whether this is a host, a virtual machine or a container")
	identity.Notes = []string{unavailableNote(missing...)}
	return identity, ctx.Err()
}

func distribution(ctx context.Context) (string, error) {
	if runtime.GOOS != "windows" { // elsewhere the library may run sw_vers or lsb_release
		return "", errors.ErrUnsupported
	}
	name, _, version, err := gopshost.PlatformInformationWithContext(ctx)
	return strings.TrimSpace(name + " " + version), err
}

func (*source) SystemLoad(ctx context.Context) (host.SystemLoad, error) {
	var reading host.SystemLoad
	// On Windows the library imitates a load average, with a goroutine that never ends.
	if runtime.GOOS != "windows" {
		if average, err := load.AvgWithContext(ctx); err == nil {
			reading.Average = &host.LoadAverage{OneMinute: average.Load1, FiveMinutes: average.Load5, FifteenMinutes: average.Load15}
		}
	}
	missing := []string{"pressure stalls", "OOM kills", "swap traffic", "system-wide file and task limits"}
	if reading.Average == nil {
		missing = append(missing, "the load average")
	}
	reading.Notes = []string{unavailableNote(missing...)}
	return reading, ctx.Err()
}

func (*source) Privileges(context.Context) (host.Privileges, error) {
	privileges := host.Privileges{User: strconv.Itoa(os.Geteuid()), Root: os.Geteuid() == 0}
	if account, err := user.Current(); err == nil {
		privileges.User = account.Username
	}
	switch {
	case runtime.GOOS == "windows":
		privileges.Hidden = []string{"Details of protected processes and, unless the server is elevated, of other users' processes."}
	case !privileges.Root:
		privileges.Hidden = []string{"Details of other users' processes, and directories and logs closed to this user (needs root)."}
	}
	return privileges, nil
}

func unavailableNote(parts ...string) string {
	return "Unavailable from the gopsutil source: " + strings.Join(parts, "; ") + "."
}

var errNoCgroups = fmt.Errorf("cgroups are read only on Linux, by the procfs source: %w", errors.ErrUnsupported)

func (*source) Cgroups(context.Context) (host.CgroupTable, error) {
	return host.CgroupTable{}, errNoCgroups
}

func (*source) CgroupMembers(context.Context, host.CgroupController, []string) (map[string][]int, error) {
	return nil, errNoCgroups
}

func (*source) OwnMemoryLimit(context.Context) (*host.MemoryLimit, error) { return nil, errNoCgroups }

func (*source) OwnLimits(context.Context) (host.CgroupLimits, error) {
	return host.CgroupLimits{}, errNoCgroups
}
