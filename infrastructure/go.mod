module oslens.invalid/oslens.git/infrastructure

go 1.26.0

require (
	oslens.invalid/oslens.git/core v0.1.0
	github.com/stretchr/testify v1.12.1
	go.uber.org/goleak v1.3.0
	github.com/prometheus/procfs v0.23.0
	github.com/shirou/gopsutil/v4 v4.26.10
	golang.org/x/sys v0.50.0
	golang.org/x/time v0.16.0
	github.com/coreos/go-oidc/v3 v3.22.0
	github.com/elastic/go-seccomp-bpf v1.6.0
)
