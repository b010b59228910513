package terminal

import (
	"math"
	"strings"
)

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
