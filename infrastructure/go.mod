module oslens.invalid/oslens.git/infrastructure

go 1.26.0

require (
	github.com/coreos/go-oidc/v3 v3.22.0
	github.com/prometheus/procfs v0.23.0
	github.com/shirou/gopsutil/v4 v4.26.10
	github.com/stretchr/testify v1.12.1
	go.uber.org/goleak v1.3.0
	golang.org/x/sys v0.50.0
	golang.org/x/time v0.16.0
	kernel.org/pub/linux/libs/security/libcap/psx v1.2.78
	oslens.invalid/oslens.git/core v0.1.0
)
