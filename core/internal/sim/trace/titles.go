package trace

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// mostTitles bounds the lines of text above the data, so that a file of words is refused and not skipped.
const mostTitles = 20

// heading is a line above the data that may name columns.
type heading struct {
	line      int
	text      []byte
	commented bool
}

// skipTitles stops at the first line that may hold references.
func (r *reader) skipTitles() error {
	var headings []heading
	for {
		raw, whole, err := r.peekLine()
		if err != nil {
			return err
		}
		line := trim(raw)
		switch {
		case len(raw) == 0 && len(r.Titles) > 1, len(r.Titles) > mostTitles:
			return &Error{r.Titles[1], notANumber + columnHint}
		case len(raw) == 0 || !whole:
			return nil
		case isBlank(line) && (len(r.Titles) == 0 || string(line) != missingValue):
		case isComment(line):
			r.Comments++
			headings = slices.DeleteFunc(headings, func(h heading) bool { return h.commented })
			headings = append(headings, heading{r.line, bytes.Clone(line), true})
		case isTitle(line):
			r.Titles = append(r.Titles, r.line)
			headings = append(headings, heading{r.line, bytes.Clone(line), false})
		default:
			return cmp.Or(refuseTable(headings, line), refuseSpoiltFirstCell(headings))
		}
		r.skipLine(raw)
	}
}

// isBlank is also true of a spreadsheet's empty row.
func isBlank(line []byte) bool { return len(bytes.TrimLeft(line, ",; \t\"[")) == 0 }

func words(line []byte) [][]byte {
	return bytes.FieldsFunc(line, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`,;"'[]|`, r) })
}

// isTitle tells text from a line of references that has a fault in it.
func isTitle(line []byte) bool {
	all := words(line)
	if len(all) == 0 || looksLikeValue(strings.ToLower(string(all[0]))) {
		return false
	}
	numbers, inARow := 0, 0
	for _, word := range all {
		if _, problem := parseNumber(word); problem != "" {
			inARow = 0
			continue
		}
		numbers++
		if inARow++; inARow == 3 {
			return false
		}
	}
	return 2*numbers <= len(all)
}

func looksLikeValue(word string) bool {
	unsigned := []rune(strings.TrimLeft(word, "+-−.({$"))
	bareHex := strings.Trim(word, "0123456789abcdef") == "" && strings.ContainsAny(word, "0123456789")
	return len(unsigned) > 0 && unicode.IsDigit(unsigned[0]) || bareHex || word[0] == '#' ||
		slices.Contains([]string{"na", "n/a", "nan", "null", "none", "inf"}, word)
}

// refuseTable fails if a heading names the cells of the first row: reading
// every column as references would give a plausible, wrong answer.
func refuseTable(headings []heading, row []byte) error {
	delimiter := byte(' ')
	if at := bytes.IndexAny(row, ",;\t"); at >= 0 {
		delimiter = row[at]
	}
	columns := filledWidth(row, delimiter)
	for _, h := range slices.Backward(headings) {
		names := filledWidth(h.text, delimiter)
		switch {
		case columns < 2, delimiter == ' ' && h.commented:
		case names == columns, delimiter != ' ' && !h.commented && names > columns:
			return &Error{h.line, "looks like the header of several columns; name the one that holds the pages in trace_column"}
		}
	}
	return nil
}

// refuseSpoiltFirstCell fails on a title like "about 3" between a lone column name and the data.
func refuseSpoiltFirstCell(headings []heading) error {
	if len(headings) < 2 {
		return nil
	}
	name, last := headings[len(headings)-2], headings[len(headings)-1]
	if !name.commented && !last.commented && len(words(name.text)) == 1 && bytes.ContainsAny(last.text, "0123456789") {
		return &Error{last.line, notANumber}
	}
	return nil
}

func filledWidth(line []byte, delimiter byte) int {
	cells, _ := split(nil, line, delimiter)
	return filled(cells)
}
