package paging

// lru evicts the page that has gone unused for longest.
type lru struct{ recency lists }

func newLRU() *lru { return &lru{newLists(1)} }

func (l *lru) hit(slot int32) {
	l.recency.remove(slot)
	l.recency.push(onlyList, slot)
}

func (l *lru) evict(pageID) int32 {
	slot := l.recency.oldest(onlyList)
	l.recency.remove(slot)
	return slot
}

func (l *lru) load(slot int32, _ pageID) {
	l.recency.admit(slot)
	l.recency.push(onlyList, slot)
}
