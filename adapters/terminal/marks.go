package terminal

import (
	"math"
	"slices"
	"strings"

	"oslens.invalid/oslens.git/adapters/internal/report"
)

const gaugeWidth = 10

// share is part / whole, kept between 0 and 1.
func share(part, whole float64) float64 {
	if ratio := part / whole; whole > 0 && ratio > 0 {
		return min(ratio, 1)
	}
	return 0
}

// gauge is a bar of the given width, filled to fraction.
func gauge(fraction float64, width int) string {
	filled := int(math.Round(share(fraction, 1) * float64(width)))
	return strings.Repeat("█", filled) + strings.Repeat("░", width-filled)
}

// bar has a length in proportion to fraction, to an eighth of a column.
func bar(fraction float64) string {
	eighths := int(math.Ceil(fraction * gaugeWidth * 8))
	return strings.Repeat("█", eighths/8) + []string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8]
}

// withBars adds a nameless column that compares the rows by one figure.
func withBars(rows report.Value, key string) report.Value {
	largest := 0.0
	for _, row := range rows.Items {
		largest = max(largest, row.Get(key).Float())
	}
	return rows.Map(func(row report.Value) report.Value {
		return row.With(textField("", bar(share(row.Get(key).Float(), largest))))
	})
}

// sparkline draws values between low and high, in at most width columns. A
// column that stands for several shows their peak; NaN is a gap.
func sparkline(values []float64, low, high float64, width int) string {
	levels := []rune("▁▂▃▄▅▆▇█")
	var line strings.Builder
	for group := range slices.Chunk(values, max(1, (len(values)+width-1)/width)) {
		known := slices.DeleteFunc(slices.Clone(group), math.IsNaN)
		if len(known) == 0 {
			line.WriteByte(' ')
			continue
		}
		line.WriteRune(levels[int(math.Round(share(slices.Max(known)-low, high-low)*float64(len(levels)-1)))])
	}
	return line.String()
}

// position places value, from a range, among cells columns: 0 to cells.
func position(value, low, high float64, cells int) int {
	return int(math.Round(share(value-low, high-low) * float64(cells)))
}

// palette colours names in order of appearance.
type palette map[string]style

func (p palette) of(name string) style {
	hues := []style{cyan, yellow, magenta, green, blue}
	if _, seen := p[name]; !seen {
		p[name] = hues[len(p)%len(hues)]
	}
	return p[name]
}
