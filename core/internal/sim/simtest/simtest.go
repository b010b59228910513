// Package simtest makes the engines' property tests repeatable.
package simtest

import "flag"

// Seed fixes rapid's seed; call it from TestMain. Pass -rapid.seed=0 for a random one.
func Seed() {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
}
