package procfs

import (
	"bytes"
	"os"
	"slices"
	"strings"

	"oslens.invalid/oslens.git/core/host"
)

// environment tells a host from a virtual machine or a container. It reads no
// process's environment, which is where some runtimes leave their only mark.
func (s *source) environment(cpuinfo []byte, kernel string) (environment host.Environment, container, hypervisor string) {
	hypervisor = s.hypervisor(kernel)
	container, contained := s.containerRuntime()
	flags := strings.Fields(string(firstValue(cpuinfo, ':', "flags")))
	switch {
	case contained:
		environment = host.EnvironmentContainer
	case hypervisor != "" || slices.Contains(flags, "hypervisor"):
		environment = host.EnvironmentVM
	case len(cpuinfo) > 0:
		environment = host.EnvironmentHost
	}
	return environment, container, hypervisor
}

func (s *source) containerRuntime() (name string, contained bool) {
	if name, _ := readText(s.rootFile("/run/systemd/container")); name != "" {
		return name, true
	}
	for _, mark := range []struct{ file, runtime string }{
		{"/run/.containerenv", "podman"},
		{"/.dockerenv", "docker"},
		{"/run/secrets/kubernetes.io", "kubernetes"},
		{"/var/run/secrets/kubernetes.io", "kubernetes"},
	} {
		if _, err := os.Lstat(s.rootFile(mark.file)); err == nil {
			return mark.runtime, true
		}
	}
	membership, _ := readFile(s.procPath("1", "cgroup"))
	if workload := host.WorkloadOf(cgroupPathIn(membership)); workload.Container != "" || workload.Pod != "" {
		return workload.Runtime, true
	}
	// The true root of a version 2 tree has no type, so this is a cgroup namespace.
	_, err := os.Stat(s.sysPath("fs", "cgroup", "cgroup.type"))
	return "", err == nil
}

func (s *source) hypervisor(kernel string) string {
	if strings.Contains(strings.ToLower(kernel), "microsoft") {
		return "WSL"
	}
	var firmware []byte
	for _, file := range []string{"class/dmi/id/sys_vendor", "class/dmi/id/product_name", "firmware/devicetree/base/compatible"} {
		data, _ := readFile(s.sysPath(file))
		firmware = append(firmware, data...)
	}
	if bytes.Contains(firmware, []byte(".metal")) { // Amazon's physical machines carry the same vendor
		return ""
	}
	for _, sign := range [][2]string{
		{"KVM", "KVM"}, {"QEMU", "QEMU"}, {"dummy-virt", "QEMU"}, {"VMware", "VMware"}, {"VirtualBox", "VirtualBox"},
		{"Microsoft Corporation\nVirtual Machine", "Hyper-V"}, {"Xen", "Xen"}, {"Amazon EC2", "Amazon EC2"},
		{"Google Compute Engine", "Google Compute Engine"}, {"OpenStack", "OpenStack"}, {"Parallels", "Parallels"},
		{"Apple Virtualization", "Apple Virtualization"}, {"Alibaba Cloud", "Alibaba Cloud"}, {"BHYVE", "bhyve"},
	} {
		if bytes.Contains(firmware, []byte(sign[0])) {
			return sign[1]
		}
	}
	kind, _ := readText(s.sysPath("hypervisor", "type"))
	return kind
}
