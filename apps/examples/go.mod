module oslens.invalid/oslens.git/apps/examples

go 1.26.0

require (
	oslens.invalid/oslens.git/core v0.1.0
	oslens.invalid/oslens.git/apps v0.1.0
	github.com/stretchr/testify v1.12.1
	go.uber.org/goleak v1.3.0
	github.com/modelcontextprotocol/go-sdk v1.9.1
	modernc.org/sqlite v1.63.0
)
