package paging

// lfu evicts the page used least since it was loaded and, of those, the least
// recent. One list holds the slots in that order. Neighbours with equal counts
// form a group that knows its newest member, which makes every move O(1).
type lfu struct {
	order   lists
	groupOf []int32
	groups  []countGroup
	spare   []int32 // groups that have emptied
}

type countGroup struct{ count, newest int32 }

func newLFU() *lfu { return &lfu{order: newLists(1)} }

func (l *lfu) hit(slot int32) {
	group := l.groups[l.groupOf[slot]]
	if group.newest == slot {
		group.newest = l.order.at(slot).older
	}
	l.leave(slot)
	l.join(slot, group.count+1, group.newest)
}

func (l *lfu) evict(pageID) int32 {
	slot := l.order.oldest(onlyList)
	l.leave(slot)
	return slot
}

func (l *lfu) load(slot int32, _ pageID) {
	l.groupOf = extended(l.groupOf, slot+1)
	l.order.admit(slot)
	l.join(slot, 1, onlyList)
}

func (l *lfu) leave(slot int32) {
	group, older := l.groupOf[slot], l.order.at(slot).older
	switch {
	case l.groups[group].newest != slot:
	case older != onlyList && l.groupOf[older] == group:
		l.groups[group].newest = older
	default:
		l.spare = append(l.spare, group)
	}
	l.order.remove(slot)
}

// join makes slot the newest with its count. Lower counts end at lastLower.
func (l *lfu) join(slot, count, lastLower int32) {
	after := lastLower
	var group int32
	if next := l.order.at(lastLower).newer; next != onlyList && l.groups[l.groupOf[next]].count == count {
		group = l.groupOf[next]
		after = l.groups[group].newest
	} else if last := len(l.spare) - 1; last >= 0 {
		group, l.spare = l.spare[last], l.spare[:last]
	} else {
		group, l.groups = int32(len(l.groups)), append(l.groups, countGroup{})
	}
	l.groups[group], l.groupOf[slot] = countGroup{count, slot}, group
	l.order.insertAfter(after, slot)
}

func (l *lfu) annotate(step *Step) {
	step.Counts = make([]int32, len(l.groupOf))
	for slot, group := range l.groupOf {
		step.Counts[slot] = l.groups[group].count
	}
}
