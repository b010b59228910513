//go:build linux

// Package httpe2e drives the built binary over HTTP, on loopback.
package httpe2e

import (
	"testing"

	"oslens.invalid/oslens.git/tests/internal/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
