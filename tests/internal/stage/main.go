// Command stage plays the processes that tests look at. It is a program of its
// own so that the race detector's memory and threads stay out of the figures.
//
// A role sets itself up, leaves any lasting work running in a goroutine and
// returns. The program then prints "ready", and lives until its input closes.
package main

import (
	"fmt"
	"io"
	"os"
	"time"
)

// A role returns anything that the test needs to be told, such as a port.
type role func(args []string) (say string, err error)

// Each role's file adds it here.
var roles = map[string]role{
	"idle": func([]string) (string, error) { return "", nil },
}

const longestLife = 10 * time.Minute

func main() {
	if len(os.Args) < 2 || roles[os.Args[1]] == nil {
		fmt.Fprintln(os.Stderr, "usage: stage ROLE [ARGUMENT ...]")
		os.Exit(2)
	}
	time.AfterFunc(longestLife, func() { os.Exit(1) })
	say, err := roles[os.Args[1]](os.Args[2:])
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	fmt.Println("ready", say)
	_, _ = io.Copy(io.Discard, os.Stdin)
}
