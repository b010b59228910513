package main

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"
)

func init() { roles["churn"] = churn }

// churn keeps processes, threads, sockets and the files in a directory appearing and vanishing.
func churn(args []string) (string, error) {
	dir := args[0]
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	for _, once := range []func(round int){
		func(round int) { _ = exec.Command("sleep", fmt.Sprintf("0.0%d", round%4)).Run() },
		func(int) {
			go func() {
				runtime.LockOSThread() // and never unlocks, so the thread ends with the goroutine
				time.Sleep(20 * time.Millisecond)
			}()
		},
		func(int) {
			if client, err := net.Dial("tcp", listener.Addr().String()); err == nil {
				defer client.Close()
				if server, err := listener.Accept(); err == nil {
					time.Sleep(10 * time.Millisecond)
					_ = server.Close()
				}
			}
		},
		func(round int) {
			deep := filepath.Join(dir, fmt.Sprint(round%7), fmt.Sprint(round%3))
			_ = os.MkdirAll(deep, 0o755)
			_ = os.WriteFile(filepath.Join(deep, fmt.Sprint(round, ".dat")), make([]byte, round%5000), 0o644)
			_ = os.RemoveAll(filepath.Join(dir, fmt.Sprint(round%31)))
		},
		func(round int) {
			log := filepath.Join(dir, "app.log")
			_ = os.WriteFile(log+".new", fmt.Appendf(nil, "%s round %d\n", time.Now().Format(time.RFC3339), round), 0o644)
			_ = os.Rename(log+".new", log)
		},
	} {
		once(0)
		go func() {
			for round := 1; ; round++ {
				once(round)
				time.Sleep(2 * time.Millisecond)
			}
		}()
	}
	return "", nil
}
