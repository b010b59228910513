module oslens.invalid/oslens.git/apps

go 1.26.0

require (
	oslens.invalid/oslens.git/core v0.1.0
	oslens.invalid/oslens.git/infrastructure v0.1.0
	oslens.invalid/oslens.git/adapters v0.1.0
	github.com/stretchr/testify v1.12.1
	go.uber.org/goleak v1.3.0
	github.com/modelcontextprotocol/go-sdk v1.9.1
	go.uber.org/fx v1.24.0
	github.com/spf13/cobra v1.10.2
	go.yaml.in/yaml/v3 v3.0.6
)
