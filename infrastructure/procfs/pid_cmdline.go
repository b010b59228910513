package procfs

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
)

// maxCommandBytes is far more than any result shows; a command line may run to megabytes.
const maxCommandBytes = 64 << 10

var errNoCommand = errors.New("no command line")

// CommandLines is careful, because the kernel takes the process's memory lock to answer.
func (s *source) CommandLines(ctx context.Context, pids []int) map[int][]string {
	return s.commandReads.Each(ctx, pids, func(pid int) ([]string, error) {
		tree, err := s.openPIDTree()
		if err != nil {
			return nil, err
		}
		defer tree.dir.Close()
		file, err := tree.open(tree.home(pid) + "/cmdline")
		if err != nil {
			return nil, err
		}
		defer file.Close()
		data, err := io.ReadAll(io.LimitReader(file, maxCommandBytes))
		if err != nil {
			return nil, err
		}
		return parseCmdline(data)
	})
}

func parseCmdline(data []byte) ([]string, error) {
	// A rewritten title is padded to the length of the arguments that it replaced.
	if data = bytes.TrimRight(data, "\x00 "); len(data) == 0 {
		return nil, errNoCommand
	}
	return strings.Split(string(data), "\x00"), nil
}
