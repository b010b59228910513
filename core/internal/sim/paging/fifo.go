package paging

import "slices"

// fifo evicts the page that was loaded first. Slots fill in order, so they also age in order.
type fifo struct{ frames, oldest int32 }

func (*fifo) hit(int32)          {}
func (*fifo) load(int32, pageID) {}

func (f *fifo) evict(pageID) int32 {
	slot := f.oldest
	if f.oldest++; f.oldest == f.frames {
		f.oldest = 0
	}
	return slot
}

func (f *fifo) annotate(step *Step) {
	step.Frames = slices.Concat(step.Frames[f.oldest:], step.Frames[:f.oldest])
}
