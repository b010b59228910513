package main

import (
	"runtime"

	"golang.org/x/sys/unix"
)

func init() {
	roles["hog"] = hog
	roles["rally"] = rally
}

// hog keeps one thread busy.
func hog([]string) (string, error) {
	onSideThread(func() {
		for n := 0; ; n++ {
			runtime.KeepAlive(n)
		}
	})
	return "", nil
}

// rally has two threads pass a byte to and fro, while the main thread sleeps.
func rally([]string) (string, error) {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err != nil {
		return "", err
	}
	for _, end := range ends {
		onSideThread(func() {
			for ball := []byte{0}; ; {
				_, _ = unix.Read(end, ball)
				_, _ = unix.Write(end, ball)
			}
		})
	}
	_, err = unix.Write(ends[0], []byte{0})
	return "", err
}

// onSideThread starts work on a thread of its own that is not the main one.
func onSideThread(work func()) {
	started := make(chan struct{})
	go func() {
		runtime.LockOSThread()
		if unix.Gettid() == unix.Getpid() {
			defer runtime.UnlockOSThread()
			onSideThread(work)
			close(started)
			return
		}
		close(started)
		work()
	}()
	<-started
}
