package trace

import "bytes"

type splitState int

const (
	complete splitState = iota
	openQuote
	strayQuote
)

// split appends the trimmed, unquoted cells of a record. With a space as the
// delimiter, any run of blanks is one. It stands in for encoding/csv, which
// holds a record of any size in memory and cannot take padded quotes in tabbed text.
func split(cells [][]byte, record []byte, delimiter byte) ([][]byte, splitState) {
	for more := true; more; {
		for len(record) > 0 && (record[0] == ' ' || delimiter == ' ' && record[0] == '\t') {
			record = record[1:]
		}
		start, end := 0, 0
		quoted := len(record) > 0 && record[0] == '"'
		if quoted {
			if start = closingQuote(record); start < 0 {
				return cells, openQuote
			}
		}
		for end = start; end < len(record) && record[end] != delimiter && (delimiter != ' ' || record[end] != '\t'); {
			end++
		}
		cell := record[:end]
		if quoted {
			if len(trim(record[start+1:end])) > 0 {
				return cells, strayQuote
			}
			cell = record[1:start]
		}
		cells = append(cells, trim(cell))
		more, record = end < len(record), record[min(end+1, len(record)):]
	}
	return cells, complete
}

func closingQuote(cell []byte) int {
	for at := 1; ; at += 2 {
		next := bytes.IndexByte(cell[at:], '"')
		if next < 0 {
			return -1
		}
		if at += next; at+1 == len(cell) || cell[at+1] != '"' {
			return at
		}
	}
}

// filled counts the cells up to the last that is not empty.
func filled(cells [][]byte) int {
	count := len(cells)
	for count > 0 && len(cells[count-1]) == 0 {
		count--
	}
	return count
}
