package terminal

import (
	"math"
	"slices"
	"strings"

	"oslens.invalid/oslens.git/adapters/internal/report"
)

// Past this many, the sparklines stand in for the table of samples.
const mostSampleRows = 12

// drawSeries gives each figure of the samples a sparkline and its range.
func drawSeries(s *screen, result report.Value) report.Value {
	result = asPercentages(withoutNull(result, "pid"), "mean")
	samples := result.Get("samples").Map(func(sample report.Value) report.Value {
		ratios := asPercentages(sample, "ratios").Get("ratios").Items
		sample = sample.Without("ratios")
		sample.Items = append(sample.Items, ratios...)
		return sample
	})
	if len(samples.Items) < 2 {
		return replaceRows(result, samples)
	}
	var lines []report.Field
	for _, figure := range samples.Items[0].Items {
		if line, ok := trend(samples, figure.Key, s.pageWidth()/2-len(indent)); ok {
			lines = append(lines, line)
		}
	}
	s.gap()
	s.fields(lines)
	if len(samples.Items) > mostSampleRows {
		return s.leaveOut(result, "samples")
	}
	return result.With(samples)
}

// asPercentages rewrites an object of ratios, so that 0.125 reads 12.5%.
func asPercentages(object report.Value, key string) report.Value {
	if object.Get(key).Kind != report.Object {
		return object
	}
	return object.With(object.Get(key).Map(func(ratio report.Value) report.Value {
		if ratio.Kind != report.Number {
			return ratio
		}
		return report.NumberOf(ratio.Key+"_percent", 100*ratio.Float())
	}))
}

func trend(samples report.Value, key string, width int) (report.Field, bool) {
	values := make([]float64, len(samples.Items))
	for i, sample := range samples.Items {
		values[i] = math.NaN()
		if figure := sample.Get(key); figure.Kind == report.Number {
			values[i] = figure.Float()
		}
	}
	known := slices.DeleteFunc(slices.Clone(values), math.IsNaN)
	if len(known) == 0 || slices.Max(known) == 0 {
		return report.Field{}, false
	}
	low, high := slices.Min(known), slices.Max(known)
	extremes := slices.Compact([]string{report.NumberOf(key, low).Words(), report.NumberOf(key, high).Words()})
	switch {
	case strings.HasSuffix(key, "percent"):
		low, high = 0, 100
	case strings.HasSuffix(key, "_bytes"):
		// A level moves little, so its scale starts at its lowest; 5% of it keeps noise from looking like a trend.
		high = max(high, low+high/20)
	default:
		low = 0
	}
	line := sparkline(values, low, high, width)
	return report.Field{Label: report.Label(key), Text: line + indent + strings.Join(extremes, " to ")}, true
}
