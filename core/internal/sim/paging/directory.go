package paging

import (
	"math/bits"
	"math/rand/v2"
)

// pageID numbers pages from 0 in order of first use, so that policies can keep
// their state in arrays.
type pageID = int32

// directory turns page numbers into ids. It replaces a Go map, which
// BenchmarkDirectory shows to be the larger part of a run's time. Both of its
// tables store an id plus one, so that 0 means absent.
type directory struct {
	count int32
	// low is indexed by the page number itself, for as far as numbers are dense.
	low []int32
	// shards split the hash table so that no single growth stalls a run or doubles its memory.
	shards [1 << shardBits]shard
	hashed bool
	seed   uint64 // random, so that no trace can be made to collide
}

const (
	shardBits = 6
	// The direct table may cover this many numbers, plus lowPerPage for each known page.
	lowAlways  = 1 << 20
	lowPerPage = 4
)

type shard struct {
	entries []entry
	used    int
}

// entry splits its page number to take 12 bytes instead of 16.
type entry struct {
	high, low uint32
	id        int32
}

func (e entry) number() uint64 { return uint64(e.high)<<32 | uint64(e.low) }

func newDirectory() *directory { return &directory{seed: rand.Uint64()} }

// translate appends the id of each number to ids.
func (d *directory) translate(ids []pageID, numbers []uint64) []pageID {
	for _, number := range numbers {
		var id int32
		if number < uint64(len(d.low)) {
			id = d.low[number]
		}
		if id == 0 {
			id = d.find(number)
		}
		ids = append(ids, id-1)
	}
	return ids
}

func (d *directory) find(number uint64) int32 {
	if number < uint64(len(d.low)) || number < lowAlways+lowPerPage*uint64(d.count) {
		return d.addLow(number)
	}
	d.hashed = true
	shard, found := d.probe(number)
	if found.id != 0 {
		return found.id
	}
	d.count++
	*found = entry{uint32(number >> 32), uint32(number), d.count}
	if shard.used++; shard.used*4 > len(shard.entries)*3 {
		d.grow(shard)
	}
	return d.count
}

func (d *directory) addLow(number uint64) int32 {
	var id int32
	if d.hashed { // it may have come before the direct table reached it
		_, found := d.probe(number)
		id = found.id
	}
	if id == 0 {
		d.count++
		id = d.count
	}
	d.low = extended(d.low, int32(number)+1)
	d.low[number] = id
	return id
}

// probe returns the entry that holds number, or the empty one where it belongs.
func (d *directory) probe(number uint64) (*shard, *entry) {
	high, low := bits.Mul64(number^d.seed, 0x9e3779b97f4a7c15)
	hash := (high ^ low) * 0xbf58476d1ce4e5b9
	shard := &d.shards[hash>>(64-shardBits)]
	if shard.entries == nil {
		shard.entries = make([]entry, 16)
	}
	mask := uint64(len(shard.entries) - 1)
	for at := hash >> 32; ; at++ {
		if candidate := &shard.entries[at&mask]; candidate.id == 0 || candidate.number() == number {
			return shard, candidate
		}
	}
}

func (d *directory) grow(s *shard) {
	old := s.entries
	s.entries = make([]entry, 2*len(old))
	for _, known := range old {
		if known.id != 0 {
			_, empty := d.probe(known.number())
			*empty = known
		}
	}
}
