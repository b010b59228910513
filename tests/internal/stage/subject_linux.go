package main

import (
	"net"
	"os"
	"runtime"
	"strconv"
	"syscall"
	"time"
)

func init() { roles["subject"] = subject }

// subject has a little of everything that the process tools report: 64 MiB of
// memory, a deleted file of 1 MiB, a listener whose port it says, and threads
// that switch while the main one sleeps. It ignores its arguments.
func subject([]string) (string, error) {
	memory, err := syscall.Mmap(-1, 0, 64<<20, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE|syscall.MAP_POPULATE)
	if err != nil {
		return "", err
	}
	file, err := os.CreateTemp("", "subject")
	if err != nil {
		return "", err
	}
	if err := os.Remove(file.Name()); err != nil {
		return "", err
	}
	if _, err := file.Write(memory[:1<<20]); err != nil {
		return "", err
	}
	listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return "", err
	}
	runtime.LockOSThread()
	for range 4 {
		go func() {
			runtime.LockOSThread()
			for nap := syscall.NsecToTimespec(int64(2 * time.Millisecond)); ; runtime.KeepAlive([]any{file, listener}) {
				_ = syscall.Nanosleep(&nap, nil)
			}
		}()
	}
	return strconv.Itoa(int(listener.Addr().(*net.TCPAddr).AddrPort().Port())), nil
}
