//go:build !linux

package footprint

func findProgramPages() (unmap func()) { return func() {} }
