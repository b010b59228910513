package paging

// mru evicts the page that was used last.
type mru struct{ latest int32 }

func (m *mru) hit(slot int32)            { m.latest = slot }
func (m *mru) evict(pageID) int32        { return m.latest }
func (m *mru) load(slot int32, _ pageID) { m.latest = slot }
