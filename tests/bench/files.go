//go:build linux

package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"

	"golang.org/x/sys/unix"
)

// files grows one tree: 100 files to a directory, 100 directories to a parent.
func (b bench) files() {
	root, made := filepath.Join(b.scratch, "tree"), 0
	grow := func(size int) {
		for ; made < size; made++ {
			dir := filepath.Join(root, strconv.Itoa(made/10_000), strconv.Itoa(made/100%100))
			if made%100 == 0 {
				check(os.MkdirAll(dir, 0o755))
			}
			file := must(os.Create(fmt.Sprintf("%s/file%d.e%d", dir, made, made%20)))
			check(file.Truncate(int64(made % 9973))) // sparse, so that a million cost no disk
			check(file.Close())
		}
		unix.Sync() // or writing back would run beside the contest
	}
	scan := func(c contest) {
		c.work, c.size, c.rounds = "analyze_file_distribution", made, 7
		b.call(c, c.work, fmt.Sprintf(`{"path":%q,"max_files":50000000}`, root), fmt.Sprintf(`"scanned_files":%d`, made))
	}
	du := contest{baseline: "`du -s`", theirs: program("du", "-s", root)}
	grow(100_000)
	scan(du)
	tenth := earlier["analyze_file_distribution"+du.baseline]

	grow(300_000)
	clear(earlier)
	scan(contest{baseline: du.baseline, theirs: du.theirs, goal: 0.8})
	scan(contest{baseline: "`gdu -nps`", theirs: program("gdu", "-nps", root), goal: 1})

	grow(1_000_000)
	earlier["analyze_file_distribution"+du.baseline] = tenth
	scan(du)
}

func (b bench) traces() {
	path := filepath.Join(b.scratch, "trace.txt")
	atTwoSizes(5_000_000, func(size int, goal float64) {
		check(os.WriteFile(path, trace(size), 0o600))
		for _, policy := range []struct {
			name string
			goal float64
		}{{"LRU", 2}, {"FIFO", 4}, {"CLOCK", 4}, {"LFU", 4}, {"MRU", 4}, {"ARC", 4}, {"SIEVE", 4}, {"OPT", 8}} {
			b.call(contest{work: policy.name + " over a trace", baseline: "`wc -w`", size: size, goal: policy.goal * goal, rounds: 7, theirs: program("wc", "-w", path)},
				"simulate_page_replacement", fmt.Sprintf(`{"trace_path":%q,"algorithm":%q,"frame_count":65536}`, path, policy.name), fmt.Sprintf(`"reference_length":%d`, size))
		}
	})
}

// trace draws from a million pages by Zipf's law, scattered over 2^28 page numbers as real addresses are.
func trace(references int) (text []byte) {
	ranks := rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.01, 1, 1<<20)
	for range references {
		text = append(strconv.AppendUint(text, ranks.Uint64()*2654435761%(1<<28), 10), '\n')
	}
	return text
}
