//go:build !unix

package gopsutil

func deviceNumberAt(string) uint64 { return 0 }
