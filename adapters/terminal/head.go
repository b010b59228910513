package terminal

import (
	"strings"

	"oslens.invalid/oslens.git/adapters/internal/report"
)

const mostHeadRows = 40

// drawHeadPath draws each move of the disk's head on a line of its own.
func drawHeadPath(s *screen, result report.Value) report.Value {
	path, cylinders := result.Get("path").Items, result.Get("cylinders")
	if len(path) == 0 {
		return result
	}
	labelWidth := len(indent) + len(cylinders.Text)
	cells := max(s.pageWidth()-labelWidth-len(indent)-1, 1)
	column := func(cylinder report.Value) int { return position(cylinder.Float(), 0, cylinders.Float()-1, cells) }
	shown := path[:min(len(path), mostHeadRows)]

	s.gap()
	edge := report.NumberOf("", cylinders.Float()-1).Text
	s.line(span{spaces(labelWidth) + indent + "0" + alignRight(edge, cells), dim})
	from := column(path[0])
	for _, stop := range shown {
		to := column(stop)
		move := strings.Repeat("─", max(to-from, 0)) + "●" + strings.Repeat("─", max(from-to, 0))
		s.line(span{text: alignRight(stop.Text, labelWidth) + indent + spaces(min(from, to))}, span{move, cyan})
		from = to
	}
	s.partial(len(shown), float64(len(path)), "stops returned")
	result = replaceRows(result, withBars(result.Get("comparison").Without("path", "return_index"), "total_movement"))
	return result.Without("path", "return_index")
}
