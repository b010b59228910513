package scheduling

// queue is a list of tasks linked through themselves, so ten million turns allocate nothing.
type queue struct{ front, back *task }

func (q *queue) pushBack(t *task) {
	t.next = nil
	q.absorb(&queue{t, t})
}

func (q *queue) pushFront(t *task) {
	if t.next, q.front = q.front, t; t.next == nil {
		q.back = t
	}
}

func (q *queue) pop() *task {
	t := q.front
	q.front = t.next
	return t
}

// absorb moves all of other to the back of q.
func (q *queue) absorb(other *queue) {
	if other.front == nil {
		return
	}
	if q.front == nil {
		q.front = other.front
	} else {
		q.back.next = other.front
	}
	q.back, *other = other.back, queue{}
}
