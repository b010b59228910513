package paging

// memory is the frames of one run, under one policy.
type memory struct {
	policy policy
	frames int
	slotOf []int32  // by page: its slot plus one, or 0
	pageIn []pageID // by slot
	faults int
}

func (m *memory) access(pages []pageID) {
	for _, page := range pages {
		if resident := m.slotOf[page]; resident != 0 {
			m.policy.hit(resident - 1)
			continue
		}
		m.faults++
		slot := int32(len(m.pageIn))
		if len(m.pageIn) < m.frames {
			m.pageIn = append(m.pageIn, page)
		} else {
			slot = m.policy.evict(page)
			m.slotOf[m.pageIn[slot]] = 0
			m.pageIn[slot] = page
		}
		m.slotOf[page] = slot + 1
		m.policy.load(slot, page)
	}
}
