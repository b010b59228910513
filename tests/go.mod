module oslens.invalid/oslens.git/tests

go 1.26.0

require (
	github.com/stretchr/testify v1.12.1
	go.uber.org/goleak v1.3.0
	github.com/modelcontextprotocol/go-sdk v1.9.1
	github.com/google/jsonschema-go v0.4.3
	golang.org/x/sys v0.50.0
)
