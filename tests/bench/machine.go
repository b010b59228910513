//go:build linux

package main

import (
	"bufio"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// call fills in our side of a contest with one call to a new server, and runs it.
func (b bench) call(c contest, tool, arguments, proof string) {
	s := overStdio(b.oslens, "--allowed-root", b.scratch, "--readable-root", b.scratch)
	defer s.stop()
	request := callOf(tool, arguments)
	c.ours, c.peak = timed(1, func() { s.ask(request, proof) }), s.peak
	c.run()
}

// atTwoSizes sets the goal at size, after a run at a tenth of it. Goal multiplies a ratio by 1 or 0.
func atTwoSizes(size int, run func(size int, goal float64)) {
	run(size/10, 0)
	run(size, 1)
}

func (b bench) processes() {
	var sleepers []*exec.Cmd
	atTwoSizes(5000, func(size int, goal float64) {
		for len(sleepers) < size {
			sleeper := exec.Command("sleep", "600")
			check(sleeper.Start())
			sleepers = append(sleepers, sleeper)
		}
		ps := contest{baseline: "`ps -eo …`", size: size, goal: 0.33 * goal, rounds: 21, theirs: program("ps", "-eo", "pid,ppid,comm,stat,rss,time")}
		ps.work = "get_process_tree"
		b.call(ps, ps.work, `{}`, `"sleep"`)
		ps.work = "list_processes"
		b.call(ps, ps.work, `{"duration_seconds":0,"sort_by":"memory"}`, fmt.Sprintf(`"total_processes":%d`, size+2))
	})
	window := func() time.Duration { return 3 * time.Second }
	b.call(contest{work: "diagnose_system", baseline: "its window", size: len(sleepers), goal: 1.33, rounds: 5, theirs: window}, "diagnose_system", `{}`, `"findings"`)
	for _, sleeper := range sleepers {
		end(sleeper)
	}
}

func (b bench) mappings() {
	atTwoSizes(50_000, func(size int, goal float64) {
		holder := exec.Command("/proc/self/exe", "-hold-mappings", strconv.Itoa(size))
		ready := bufio.NewReader(must(holder.StdoutPipe()))
		check(holder.Start())
		defer end(holder)
		must(ready.ReadString('\n'))
		pid := strconv.Itoa(holder.Process.Pid)
		b.call(contest{work: "get_process_memory", baseline: "`pmap -X`", size: size, goal: 0.2 * goal, rounds: 11, theirs: program("pmap", "-X", pid)},
			"get_process_memory", `{"pid":`+pid+`}`, "[anon]")
	})
}

// holdMappings protects every other page, so that the kernel cannot merge them.
func holdMappings(count int) {
	page := os.Getpagesize()
	memory := must(unix.Mmap(-1, 0, count*page, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON))
	for at := 0; at < len(memory); at += 2 * page {
		memory[at] = 1
		check(unix.Mprotect(memory[at:at+page], unix.PROT_READ))
	}
	fmt.Println("ready")
	time.Sleep(10 * time.Minute)
}

// sockets counts both ends of a connection on loopback, as ss lists both.
func (b bench) sockets() {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	var ends []net.Conn
	atTwoSizes(10_000, func(size int, goal float64) {
		for len(ends) < size {
			ends = append(ends, must(net.Dial("tcp", listener.Addr().String())), must(listener.Accept()))
		}
		b.call(contest{work: "list_sockets", baseline: "`ss -tanp`", size: size, goal: goal, rounds: 11, theirs: program("ss", "-tanp")},
			"list_sockets", `{"state":"all"}`, `"name":"bench"`)
	})
	for _, conn := range ends {
		check(conn.Close())
	}
}
