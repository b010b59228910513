package trace

import (
	"bytes"
	"errors"
	"io"
)

// list reads a trace in which every value is a reference. It works on chunks
// and not on lines, because one line may hold the whole trace.
type list struct {
	*reader
	row
	inComment bool
	rows      int // that held references
	// A file of lone numbers and of lines like "12,345" may mean either.
	firstGrouped                     int
	anyLone, anyListed, anyZeroGroup bool
}

// row is what is known of the current line.
type row struct {
	numbers    int
	firstWidth int
	delimiter  byte // the comma or semicolon in use
	gaps       int  // delimiters since the last number
	ungrouped  bool // it cannot be one number in groups of three digits
	zeroGroup  bool // a later number starts with 0, as in "1,024"
}

func (r *reader) readList() error {
	if err := r.skipTitles(); err != nil {
		return err
	}
	l := list{reader: r}
	for {
		chunk, err := r.Peek(bufferSize)
		if errors.Is(err, io.EOF) {
			return l.finish(chunk)
		}
		if err != nil {
			return err
		}
		if end := lastBreak(chunk); end >= 0 {
			chunk = chunk[:end+1]
		} else if !l.inComment && !isComment(chunk) {
			return r.fail(notANumber)
		}
		if err := l.scan(chunk); err != nil {
			return err
		}
		_, _ = r.Discard(len(chunk)) // it is buffered
	}
}

// lastBreak finds where to end a chunk without splitting a value. Blanks come
// last because a quoted value may be padded with them.
func lastBreak(chunk []byte) int {
	if end := bytes.LastIndexAny(chunk, "\n,;"); end >= 0 {
		return end
	}
	return bytes.LastIndexAny(chunk, " \t")
}

func (l *list) finish(chunk []byte) error {
	if err := l.scan(chunk); err != nil {
		return err
	}
	l.endLine()
	if l.firstGrouped > 0 && !l.anyListed && (l.anyLone || l.anyZeroGroup) {
		return &Error{l.firstGrouped, grouped}
	}
	l.SeveralPerLine = l.rows > 1 && l.References+len(l.batch) > l.rows
	return nil
}

func (l *list) scan(rest []byte) error {
	for len(rest) > 0 {
		var err error
		width := 1
		switch c := rest[0]; {
		case c == '\n':
			l.endLine()
		case l.inComment:
			if width = bytes.IndexByte(rest, '\n'); width < 0 {
				return nil
			}
		case c == ',' || c == ';':
			if l.delimiter != 0 && l.delimiter != c {
				return l.fail("mixes commas and semicolons, so a comma may be a decimal sign; use one separator")
			}
			l.delimiter = c
			l.gaps++
		case endsValue(c):
		default:
			var page uint64
			switch page, width = leadingNumber(rest); {
			case width == 0 || width == len(rest) || !endsValue(rest[width]):
				width, err = l.unusual(rest)
			case rest[width] == '\n' && l.row == row{}: // the usual line, in one step
				l.anyLone, l.rows, l.line, width = true, l.rows+1, l.line+1, width+1
				err = l.emit(page)
			default:
				err = l.add(page, width, c)
			}
		}
		if err != nil {
			return err
		}
		rest = rest[width:]
	}
	return nil
}

// endsValue counts brackets as blanks, for a list that was printed by a program.
func endsValue(c byte) bool {
	return c == '\n' || c == ' ' || c == ',' || c == '\t' || c == ';' || c == '[' || c == ']'
}

// unusual reads a comment, or a value that is more than plain digits.
func (l *list) unusual(rest []byte) (width int, err error) {
	for width < len(rest) && !endsValue(rest[width]) && (width == 0 || rest[width] != '#') {
		width++
	}
	value := trim(rest[:width])
	switch {
	case isComment(value):
		l.inComment = true
		l.Comments++
		return width, nil
	case string(value) == missingValue && l.row == row{} && (width == len(rest) || rest[width] == '\n'):
		return 0, l.fail(missing)
	case len(value) == 0, string(value) == missingValue:
		return width, nil
	case value[0] == '"' || value[0] == '\'':
		const longestCell = 128
		start := bytes.IndexByte(rest, value[0]) + 1
		cell, after, closed := bytes.Cut(rest[start:min(len(rest), longestCell)], value[:1])
		if !closed || bytes.ContainsRune(cell, '\n') || len(after) > 0 && !endsValue(after[0]) {
			return 0, l.fail(notANumber)
		}
		value, width = trim(cell), start+len(cell)+1
	}
	page, problem := parseNumber(value)
	if problem != "" {
		return 0, l.fail(problem + columnHint)
	}
	l.ungrouped = true
	return width, l.add(page, width, value[0])
}

const columnHint = "; if the file is a table, name its column in trace_column"

func (l *list) add(page uint64, width int, firstDigit byte) error {
	switch {
	case l.numbers == 0:
		l.firstWidth = width
		l.ungrouped = l.ungrouped || width > 3 || firstDigit == '0'
	case l.gaps > 1:
		return l.fail(missing)
	default:
		l.ungrouped = l.ungrouped || width != 3
		l.zeroGroup = l.zeroGroup || firstDigit == '0'
	}
	l.numbers++
	l.gaps = 0
	return l.emit(page)
}

func (l *list) endLine() {
	const mostGroups = 7 // in 64 bits
	switch {
	case l.numbers == 0:
	case l.numbers == 1:
		l.anyLone = true
	case l.ungrouped || l.numbers > mostGroups || l.delimiter == ';':
		l.anyListed = true
	case l.firstWidth < 3:
		l.anyZeroGroup = l.anyZeroGroup || l.zeroGroup
		if l.firstGrouped == 0 {
			l.firstGrouped = l.line
		}
	}
	l.rows += min(l.numbers, 1)
	l.row, l.inComment = row{}, false
	l.line++
}
