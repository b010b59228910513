module oslens.invalid/oslens.git/apps/examples

go 1.26.0

require (
	github.com/modelcontextprotocol/go-sdk v1.9.1
	github.com/stretchr/testify v1.12.1
	github.com/yuin/goldmark v1.8.8
	go.uber.org/goleak v1.3.0
	go.yaml.in/yaml/v3 v3.0.6
	modernc.org/sqlite v1.63.0
	oslens.invalid/oslens.git/apps v0.1.0
	oslens.invalid/oslens.git/core v0.1.0
)
