package trace

import (
	"bytes"
	"fmt"
	"slices"

	"oslens.invalid/oslens.git/core/spelling"
)

// table reads one column of a CSV file.
type table struct {
	*reader
	name    string // folded
	header  header
	started bool // a reference has been read, so the header is settled
	cells   [][]byte
	joined  []byte
}

type header struct {
	line          int // 0 until one is found
	delimiter     byte
	column, width int
	commented     bool
}

const noHeader = "comes before any header that names trace_column; check the name, or leave it out if every number is a reference"

func (r *reader) readColumn(name string) error {
	t := table{reader: r, name: spelling.Fold(name)}
	for {
		line := r.line
		record, err := t.record()
		switch {
		case err != nil:
			return err
		case record == nil && t.header.line == 0 && len(r.Titles) > 0:
			return &Error{r.Titles[0], "is not a header that names trace_column, and no later line is"}
		case record == nil:
			return nil
		}
		if err := t.read(record, line); err != nil {
			return err
		}
	}
}

// record returns the next line, or lines while a quoted cell goes on, and splits it into t.cells.
func (t *table) record() ([]byte, error) {
	const mostLines = 256
	first := t.line
	t.joined = t.joined[:0]
	for {
		record, whole, err := t.peekLine()
		switch {
		case err != nil:
			return nil, err
		case len(record) == 0 && t.line == first:
			return nil, nil
		case !whole:
			return nil, &Error{first, fmt.Sprintf("is longer than %d KiB, too long for a row of a table", bufferSize>>10)}
		case len(record) == 0, t.line-first > mostLines, len(t.joined) > bufferSize:
			return nil, &Error{first, "opens a quote that is not closed"}
		}
		t.skipLine(record)
		if len(t.joined) > 0 {
			t.joined = append(t.joined, record...)
			record = t.joined
		}
		record = bytes.TrimPrefix(record, []byte("\ufeff"))
		var state splitState
		t.cells, state = split(t.cells[:0], bytes.TrimSuffix(record, []byte("\n")), t.header.delimiter)
		switch {
		case state == complete:
			return record, nil
		case t.header.line == 0, isComment(trim(record)), state == strayQuote && !t.started:
			t.cells = append(t.cells[:0], trim(record)) // it may be text, and no row
			return record, nil
		case state == strayQuote:
			return nil, &Error{first, "has text after a closing quote"}
		}
		t.joined = append(t.joined[:0], record...)
	}
}

func (t *table) read(record []byte, line int) error {
	if filled(t.cells) == 0 && (t.header.width != 1 || string(trim(record)) != missingValue) {
		return nil
	}
	if t.header.line == 0 {
		return t.readAbove(record, line, noHeader)
	}
	if isComment(t.cells[0]) && isComment(trim(record)) {
		return t.readAbove(record, line, "")
	}
	page, problem := t.page()
	switch {
	case problem == "":
		t.started = true
		return t.emit(page)
	case t.started:
		return &Error{line, problem}
	}
	return t.readAbove(record, line, problem)
}

func (t *table) page() (page uint64, problem string) {
	h := t.header
	if len(t.cells) < h.width || filled(t.cells) > h.width {
		return 0, fmt.Sprintf("has a different number of cells (%d) from the header on line %d (%d)", len(t.cells), h.line, h.width)
	}
	cell := t.cells[h.column]
	if len(cell) == 0 {
		return 0, missing
	}
	if comment := bytes.IndexByte(cell, '#'); comment > 0 {
		cell = trim(cell[:comment])
	}
	return parseNumber(cell)
}

// readAbove reads a comment, or a line before the first reference. A title may
// mention the column too, so a later header replaces an earlier one. A line
// that is neither header nor title fails with the given problem.
func (t *table) readAbove(record []byte, line int, problem string) error {
	text := trim(record)
	commented, settled := isComment(text), t.header.line > 0 && !t.header.commented
	if commented {
		t.Comments++
		if t.started || settled {
			return nil
		}
	}
	found, matches := t.findHeader(bytes.TrimSuffix(record, []byte("\n")), commented)
	switch {
	case matches > 1 && !commented:
		return &Error{line, "names trace_column more than once"}
	case matches == 1 && len(t.Titles) < mostTitles:
		if settled {
			t.Titles = append(t.Titles, t.header.line)
		}
		found.line = line
		t.header = found
	case commented, !settled && isBlank(text):
	case settled && (t.header.delimiter != ' ' || len(t.cells) == t.header.width),
		len(t.Titles) >= mostTitles, !slices.ContainsFunc(words(text), isText):
		return &Error{line, problem}
	case settled: // the header was a sentence with the column's name in it
		t.Titles, t.header = append(t.Titles, t.header.line, line), header{}
	default:
		t.Titles, t.header = append(t.Titles, line), header{}
	}
	return nil
}

func isText(word []byte) bool {
	_, problem := parseNumber(word)
	return problem != ""
}

// findHeader tries each delimiter, and counts the cells that name the column under the first that has any.
func (t *table) findHeader(record []byte, commented bool) (found header, matches int) {
	for _, delimiter := range []byte(",;\t| ") {
		cells, state := split(nil, record, delimiter)
		if state != complete {
			continue
		}
		if commented {
			if cells[0] = trim(bytes.TrimLeft(cells[0], "#/")); delimiter == ' ' && len(cells[0]) == 0 {
				cells = cells[1:]
			}
		}
		for column, cell := range cells {
			if len(cell) > 0 && spelling.Fold(string(cell)) == t.name {
				found = header{delimiter: delimiter, column: column, width: filled(cells), commented: commented}
				matches++
			}
		}
		if matches > 0 {
			break
		}
	}
	return found, matches
}
