package files

import (
	"bytes"
	"cmp"
	"slices"
	"unicode/utf8"

	"oslens.invalid/oslens.git/core/host"
)

// ranking keeps the largest few of what it is offered; ties go to the earlier name.
type ranking struct {
	measure host.Measure
	length  int
	rows    []host.NamedTally
}

func (r *ranking) offer(name []byte, tally host.Tally) {
	size := tally.Of(r.measure)
	at := len(r.rows)
	for ; at > 0; at-- {
		above := &r.rows[at-1]
		if other := above.Of(r.measure); other > size || other == size && above.Name <= string(name) {
			break
		}
	}
	if at < r.length {
		r.rows = slices.Insert(r.rows, at, host.NamedTally{Name: string(name), Tally: tally})
		r.rows = r.rows[:min(len(r.rows), r.length)]
	}
}

// maxExtensions bounds the table where names end in dates or hashes.
const maxExtensions = 16_384

// extensions adds files up by extension.
type extensions struct {
	measure host.Measure
	tallies map[string]*host.Tally
	other   host.Tally
	lowered []byte
}

func (e *extensions) add(name []byte, tally host.Tally) {
	extension := e.extensionOf(name)
	sum := e.tallies[string(extension)]
	if sum == nil {
		if len(e.tallies) == maxExtensions {
			e.mergeSmallerHalf()
		}
		sum = new(host.Tally)
		e.tallies[string(extension)] = sum
	}
	addTally(sum, tally)
}

// extensionOf gives none for ".profile" and "name.". It is valid until the next call.
func (e *extensions) extensionOf(name []byte) []byte {
	dot := bytes.LastIndexByte(name, '.')
	if dot <= 0 || dot == len(name)-1 {
		return nil
	}
	e.lowered = e.lowered[:0]
	for _, c := range name[dot:] {
		if c >= utf8.RuneSelf && utf8.Valid(name[dot:]) {
			return bytes.ToLower(name[dot:])
		}
		if 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		}
		e.lowered = append(e.lowered, c)
	}
	return e.lowered
}

// mergeSmallerHalf makes room without losing a large extension that comes late.
func (e *extensions) mergeSmallerHalf() {
	for _, row := range e.ranked()[maxExtensions/2:] {
		addTally(&e.other, row.Tally)
		delete(e.tallies, row.Name)
	}
}

func (e *extensions) ranked() []host.NamedTally {
	rows := make([]host.NamedTally, 0, len(e.tallies))
	for name, tally := range e.tallies {
		rows = append(rows, host.NamedTally{Name: name, Tally: *tally})
	}
	slices.SortFunc(rows, func(a, b host.NamedTally) int {
		return cmp.Or(cmp.Compare(b.Of(e.measure), a.Of(e.measure)), cmp.Compare(b.Files, a.Files), cmp.Compare(a.Name, b.Name))
	})
	return rows
}
