package paging

// clock gives each used page a second chance. A load sets the use bit and
// leaves the hand just past the new page.
type clock struct {
	frames, hand int32
	used         []bool
}

func (c *clock) hit(slot int32) { c.used[slot] = true }

func (c *clock) evict(pageID) int32 {
	for c.used[c.hand] {
		c.used[c.hand] = false
		c.advance()
	}
	return c.hand
}

func (c *clock) load(slot int32, _ pageID) {
	c.used = extended(c.used, slot+1)
	c.used[slot] = true
	c.advance()
}

func (c *clock) advance() {
	if c.hand++; c.hand == c.frames {
		c.hand = 0
	}
}

func (c *clock) annotate(step *Step) {
	step.UseBits, step.Hand = make([]bool, c.frames), new(int(c.hand))
	copy(step.UseBits, c.used)
}
