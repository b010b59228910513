package procfs

import (
	"math"
	"math/bits"
	"os"
)

// pageSize is the unit of statm and vmstat. A saved tree may come from a machine
// with another one, which shows wherever the tree has one amount in two units.
func (s *source) pageSize() uint64 {
	if !isLiveProc(s.procRoot) {
		for _, infer := range []func() uint64{s.pageSizeOfInit, s.pageSizeOfVmstat} {
			if size := infer(); size >= 4<<10 && size <= 256<<10 {
				return size
			}
		}
	}
	return uint64(os.Getpagesize())
}

func (s *source) pageSizeOfInit() uint64 {
	smaps, _ := readFile(s.procPath("1", "smaps"))
	if size, ok := parseKilobytes(firstValue(smaps, ':', "KernelPageSize")); ok {
		return size
	}
	data, _ := readFile(s.procPath("1", "stat"))
	stat, _ := parsePIDStat(data)
	statm, _ := readFile(s.procPath("1", "statm"))
	pages, _ := nextField(statm)
	return pageSizeFrom(stat.virtualBytes, orZero(optional(parseUint(pages))))
}

func (s *source) pageSizeOfVmstat() uint64 {
	info, _ := readFile(s.procPath("meminfo"))
	vmstat, _ := readFile(s.procPath("vmstat"))
	free, _ := parseKilobytes(firstValue(info, ':', "MemFree"))
	return pageSizeFrom(free, orZero(counterIn(vmstat, "nr_free_pages")))
}

// pageSizeFrom rounds to a power of two, since the two files were saved moments apart.
func pageSizeFrom(size, pages uint64) uint64 {
	if pages == 0 || size < pages {
		return 0
	}
	ratio := size / pages
	return 1 << (bits.Len64(ratio+ratio/3) - 1)
}

func pagesToBytes(pages *uint64, pageSize uint64) *uint64 {
	if pages == nil || *pages > math.MaxInt64/pageSize {
		return nil
	}
	return new(*pages * pageSize)
}
