// Package simtest makes the engines' property tests repeatable.
package simtest

import (
	"flag"
	"testing"
)

// Main runs a package's tests from a fixed seed. Pass -rapid.seed=0 for a random one.
func Main(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}
