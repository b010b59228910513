package procfs

import (
	"bytes"
	"strconv"
	"time"

	"oslens.invalid/oslens.git/core/host"
)

// parsePressure reads lines of "some avg10=0.12 avg60=0.05 avg300=0.01 total=1234".
// The library's parser cannot be pointed at a cgroup's files.
func parsePressure(data []byte) host.ResourcePressure {
	var pressure host.ResourcePressure
	for kind, figures := range keyValues(data, ' ') {
		switch string(kind) {
		case "some":
			pressure.Some = parseStall(figures)
		case "full":
			pressure.Full = parseStall(figures)
		}
	}
	return pressure
}

func parseStall(figures []byte) *host.Stall {
	var avg10, avg60, avg300 *float64
	var total *time.Duration
	for field := range bytes.FieldsSeq(figures) {
		switch key, value, _ := bytes.Cut(field, []byte("=")); string(key) {
		case "avg10":
			avg10 = parseDecimal(value)
		case "avg60":
			avg60 = parseDecimal(value)
		case "avg300":
			avg300 = parseDecimal(value)
		case "total":
			total = durationOf(optional(parseUint(value)), time.Microsecond)
		}
	}
	if avg10 == nil || avg60 == nil || avg300 == nil {
		return nil
	}
	return &host.Stall{Avg10: *avg10, Avg60: *avg60, Avg300: *avg300, Total: total}
}

// parseDecimal refuses what JSON cannot carry and no gauge can be: NaN, infinities and negatives.
func parseDecimal(text []byte) *float64 {
	value, err := strconv.ParseFloat(string(text), 64)
	return optional(value, err == nil && value >= 0 && value < 1e20)
}
