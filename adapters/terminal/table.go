package terminal

import (
	"slices"
	"strings"

	"oslens.invalid/oslens.git/adapters/internal/report"
)

// Text is clipped down to tightText to keep a table in one piece, and to roomyText once it must be split anyway.
const tightText, roomyText = 16, 24

// column is a report.Column with the room it is given.
type column struct {
	report.Column
	width int
}

// table prints columns side by side. When they do not fit, labels fold onto
// several lines and long text is clipped; columns that still do not fit continue
// below, beside the first one again.
func (s *screen) table(source []report.Column) {
	if len(source) == 0 {
		return
	}
	columns := make([]column, len(source))
	for i, c := range source {
		columns[i] = column{c, max(widest(c.Cells), widthOf(c.Label))}
	}
	if s.width == 0 || tableWidth(columns) <= s.width {
		s.columns(columns)
		return
	}
	for i, c := range columns {
		columns[i].width = max(widest(c.Cells), widest(strings.Fields(c.Label)))
	}
	if tight := shrunk(slices.Clone(columns), s.width, tightText); tableWidth(tight) <= s.width {
		s.columns(tight)
		return
	}
	for rest := columns[1:]; ; s.gap() {
		count := min(1, len(rest))
		for count < len(rest) && tableWidth(shrunk(slices.Concat(columns[:1], rest[:count+1]), s.width, roomyText)) <= s.width {
			count++
		}
		s.columns(shrunk(slices.Concat(columns[:1], rest[:count]), s.width, 1))
		if rest = rest[count:]; len(rest) == 0 {
			return
		}
	}
}

func tableWidth(columns []column) int {
	width := 0
	for _, c := range columns {
		width += len(indent) + c.width
	}
	return width
}

// shrunk narrows the widest text columns, down to floor, until all fit in room. Figures are never clipped.
func shrunk(columns []column, room, floor int) []column {
	for excess := tableWidth(columns) - room; excess > 0; excess-- {
		victim := -1
		for i, c := range columns {
			if !c.Numeric && c.width > floor && (victim < 0 || c.width > columns[victim].width) {
				victim = i
			}
		}
		if victim < 0 {
			break
		}
		columns[victim].width--
	}
	return columns
}

func (s *screen) columns(columns []column) {
	labels := make([][]string, len(columns))
	height := 0
	for i, c := range columns {
		labels[i] = wrap(c.Label, c.width)
		height = max(height, len(labels[i]))
	}
	for above := height; above > 0; above-- {
		s.row(columns, dim, func(i int) string {
			if above > len(labels[i]) {
				return ""
			}
			return labels[i][len(labels[i])-above]
		})
	}
	for row := range columns[0].Cells {
		s.row(columns, plain, func(i int) string { return columns[i].Cells[row] })
	}
}

func (s *screen) row(columns []column, look style, cell func(column int) string) {
	var line strings.Builder
	for i, c := range columns {
		align := alignLeft
		if c.Numeric {
			align = alignRight
		}
		line.WriteString(indent + align(clip(cell(i), c.width), c.width))
	}
	s.line(span{line.String(), look})
}
