package main

import (
	"errors"
	"flag"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

func init() { roles["swell"] = swell }

// swell maps memory in chunks, outside Go's heap so that its size is exact.
func swell(args []string) (string, error) {
	flags := flag.NewFlagSet("swell", flag.ContinueOnError)
	var (
		base   = flags.Int("base", 0, "KiB held from the start")
		chunk  = flags.Int("chunk", 0, "KiB added at a time")
		every  = flags.Duration("every", time.Second, "time between chunks")
		chunks = flags.Int("chunks", 2000, "how many")
		keep   = flags.Int("keep", 0, "free all chunks whenever there are this many")
		shared = flags.Bool("shared", false, "use shared memory")
		file   = flags.String("file", "", "read this file through a mapping instead")
	)
	if err := flags.Parse(args); err != nil {
		return "", err
	}
	if _, err := touched(*base<<10, unix.MAP_PRIVATE); err != nil || *chunk == 0 {
		return "", err
	}
	next := func(int) ([]byte, error) { return touched(*chunk<<10, unix.MAP_PRIVATE) }
	switch {
	case *shared:
		next = func(int) ([]byte, error) { return touched(*chunk<<10, unix.MAP_SHARED) }
	case *file != "":
		next = func(i int) ([]byte, error) { return mappedIn(*file, int64(i)*int64(*chunk)<<10, *chunk<<10) }
	}
	go func() {
		var held [][]byte
		start := time.Now()
		for i := range *chunks {
			time.Sleep(time.Until(start.Add(time.Duration(i+1) * *every)))
			memory, err := next(i)
			if err != nil {
				return
			}
			if held = append(held, memory); len(held) == *keep {
				for _, memory := range held {
					_ = unix.Munmap(memory)
				}
				held = nil
			}
		}
	}()
	return "", nil
}

func touched(size, sharing int) ([]byte, error) {
	if size == 0 {
		return nil, nil
	}
	return unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_POPULATE|sharing)
}

func mappedIn(path string, offset int64, size int) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	memory, err := unix.Mmap(int(file.Fd()), offset, size, unix.PROT_READ, unix.MAP_PRIVATE|unix.MAP_POPULATE)
	return memory, errors.Join(err, file.Close())
}
