package procfs

import (
	"os"
	"slices"
	"strconv"
)

// pidTree is the root of /proc, held open so that the many small files under it
// are found without walking its path again.
type pidTree struct {
	dir  *os.File
	fd   int
	live bool // not a saved copy
}

func (s *source) openPIDTree() (pidTree, error) {
	dir, err := os.Open(s.procRoot)
	if err != nil {
		return pidTree{}, err
	}
	return pidTree{dir: dir, fd: int(dir.Fd()), live: isLiveProc(s.procRoot)}, nil
}

// numbered lists, in order, the entries of a directory whose names are numbers.
func (t pidTree) numbered(name string) ([]int, error) {
	dir, err := t.open(name)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	names, err := dir.Readdirnames(0)
	numbers := make([]int, 0, len(names))
	for _, name := range names {
		if name[0] <= '9' {
			if number, err := strconv.Atoi(name); err == nil {
				numbers = append(numbers, number)
			}
		}
	}
	slices.Sort(numbers)
	return numbers, err
}

func (t pidTree) exists(pid int) bool {
	if !t.live { // a saved copy may lack any file
		_, err := t.numbered(strconv.Itoa(pid))
		return err == nil
	}
	_, err := t.readInto(nil, strconv.Itoa(pid)+"/stat")
	return err == nil
}
