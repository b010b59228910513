package paging

// lists holds circular doubly linked lists of small integers in one array, each
// oldest first. List k is known by its anchor, the negative item -1-k. Unlike
// container/list it allocates nothing for an item and holds no pointers.
type lists struct {
	links   []link
	anchors int32
}

type link struct{ older, newer int32 }

// onlyList is the anchor of the first list.
const onlyList = -1

func newLists(count int32) lists {
	l := lists{links: make([]link, count), anchors: count}
	for anchor := -count; anchor < 0; anchor++ {
		*l.at(anchor) = link{anchor, anchor}
	}
	return l
}

func (l *lists) at(item int32) *link { return &l.links[item+l.anchors] }

// admit makes room for items up to the given one.
func (l *lists) admit(item int32) { l.links = extended(l.links, item+l.anchors+1) }

func (l *lists) oldest(anchor int32) int32 { return l.at(anchor).newer }

func (l *lists) remove(item int32) {
	around := *l.at(item)
	l.at(around.older).newer = around.newer
	l.at(around.newer).older = around.older
}

func (l *lists) insertAfter(older, item int32) {
	before := l.at(older)
	*l.at(item) = link{older, before.newer}
	l.at(before.newer).older = item
	before.newer = item
}

func (l *lists) push(anchor, item int32) { l.insertAfter(l.at(anchor).older, item) }
