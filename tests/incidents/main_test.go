// Package incidents stages trouble with real processes, sockets and mounts, each
// in namespaces of its own, and has the built binary diagnose it.
//
// The machine may be busy with other work, so a test asks that its own finding be
// there and right, not that it be alone. Tests that need a CPU do not run in parallel.
package incidents

import (
	"testing"

	"oslens.invalid/oslens.git/tests/internal/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
