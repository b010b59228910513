package paging

import "math"

// arc is Megiddo and Modha's adaptive replacement cache. T1 holds pages seen
// once and T2 pages seen again; B1 and B2 remember what each has evicted, and a
// reference to those moves the target size of T1.
type arc struct {
	frames int32
	target float64
	pages  lists
	sizes  [arcLists]int32
	listOf []arcList // by page
	slotOf []int32   // by page
	pageIn []pageID  // by slot
}

type arcList uint8

const (
	unlisted arcList = iota
	t1
	t2
	b1
	b2
	arcLists
)

func (l arcList) anchor() int32 { return -int32(l) }

func newARC(frames int32) *arc { return &arc{frames: frames, pages: newLists(int32(b2))} }

func (a *arc) hit(slot int32) { a.move(a.pageIn[slot], t2) }

func (a *arc) evict(incoming pageID) int32 {
	a.admit(incoming)
	size, ghost := &a.sizes, a.listOf[incoming]
	switch {
	case ghost == b1:
		a.adapt(max(1, float64(size[b2])/float64(size[b1])))
	case ghost == b2:
		a.adapt(-max(1, float64(size[b1])/float64(size[b2])))
	case size[t1] == a.frames:
		return a.moveOldest(t1, unlisted)
	case size[t1]+size[b1] == a.frames:
		a.moveOldest(b1, unlisted)
	case size[b1]+size[b2] == a.frames:
		a.moveOldest(b2, unlisted)
	}
	if once := float64(size[t1]); once > a.target || once > 0 && once == a.target && ghost == b2 {
		return a.moveOldest(t1, b1)
	}
	return a.moveOldest(t2, b2)
}

// adapt moves the target. It is compared with whole numbers, so thirds that add
// up to one must not miss it by a rounding error.
func (a *arc) adapt(by float64) {
	a.target = min(max(a.target+by, 0), float64(a.frames))
	if whole := math.Round(a.target); math.Abs(a.target-whole) < 1e-9 {
		a.target = whole
	}
}

func (a *arc) load(slot int32, page pageID) {
	a.admit(page)
	a.pageIn = extended(a.pageIn, slot+1)
	a.pageIn[slot], a.slotOf[page] = page, slot
	if a.listOf[page] == unlisted {
		a.move(page, t1)
	} else {
		a.move(page, t2)
	}
}

func (a *arc) admit(page pageID) {
	if int(page) >= len(a.listOf) {
		a.listOf, a.slotOf = extended(a.listOf, page+1), extended(a.slotOf, page+1)
		a.pages.admit(page)
	}
}

func (a *arc) move(page pageID, to arcList) {
	if from := a.listOf[page]; from != unlisted {
		a.pages.remove(page)
		a.sizes[from]--
	}
	if a.listOf[page] = to; to != unlisted {
		a.pages.push(to.anchor(), page)
		a.sizes[to]++
	}
}

func (a *arc) moveOldest(from, to arcList) (slot int32) {
	page := a.pages.oldest(from.anchor())
	a.move(page, to)
	return a.slotOf[page]
}

func (a *arc) annotate(step *Step) { step.Target = new(a.target) }
