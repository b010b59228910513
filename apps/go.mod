module oslens.invalid/oslens.git/apps

go 1.26.0

require (
	github.com/modelcontextprotocol/go-sdk v1.9.1
	github.com/spf13/cobra v1.10.2
	github.com/spf13/pflag v1.0.10
	github.com/stretchr/testify v1.12.1
	github.com/tailscale/hujson v0.0.0-20260727124030-b80ff77dac4f
	go.uber.org/dig v1.19.0
	go.uber.org/fx v1.24.0
	go.uber.org/goleak v1.3.0
	go.yaml.in/yaml/v3 v3.0.6
	golang.org/x/term v0.48.0
	oslens.invalid/oslens.git/adapters v0.1.0
	oslens.invalid/oslens.git/core v0.1.0
	oslens.invalid/oslens.git/infrastructure v0.1.0
)
