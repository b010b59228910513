package terminal

import (
	"oslens.invalid/oslens.git/adapters/internal/report"
)

// drawLog prints entries whole, where a table would clip the very text that was asked for.
func drawLog(s *screen, result report.Value) report.Value {
	if !result.Get("next_cursor").Known() { // nothing older is left
		result = result.Without("next_cursor")
	}
	s.gap()
	for _, entry := range result.Get("entries").Items {
		var lead string
		if at := entry.Get("time"); at.Known() {
			lead = at.Words() + indent
		}
		text := entry.Get("message").Text
		if repeats := entry.Get("count"); repeats.Float() > 1 {
			text += " (×" + repeats.Text + ")"
		}
		s.paragraph(span{lead, dim}, span{text: text})
	}
	return result.Without("entries")
}
