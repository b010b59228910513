// Package e2e drives the built binary as its users do, and holds its figures against independent truth.
package e2e

import (
	"testing"

	"oslens.invalid/oslens.git/tests/internal/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
