package cli

import (
	"oslens.invalid/oslens.git/apps/internal/wiring"
)

func (p *program) enterSandbox(*wiring.Server) {}

func (p *program) trySandbox(*wiring.Server) string { return "off" }
