package terminal

import (
	"slices"
	"strconv"

	"oslens.invalid/oslens.git/adapters/internal/report"
)

const (
	mostFrameRows  = 16
	mostFrameBands = 8
)

// drawPaging draws the frame table, and puts bars beside the fault counts.
func drawPaging(s *screen, result report.Value) report.Value {
	result = replaceRows(result, withBars(result.Get("comparison"), "faults"))
	result = replaceRows(result, withBars(result.Get("curve"), "faults"))
	steps := result.Get("steps").Items
	if len(steps) == 0 {
		return result.Without("steps")
	}
	slots, placed := slotsAt(steps[0], result.Get("frame_count").Float())
	if !placed {
		return s.leaveOut(result, "steps")
	}
	rows, width := len(slots), widest(slots)
	for _, step := range steps {
		rows = max(rows, int(step.Get("slot").Float())+1)
		width = max(width, widthOf(step.Get("page").Text))
	}
	used := rows
	rows = min(rows, mostFrameRows)
	slots = append(slots, make([]string, rows)...)[:rows]

	const labelWidth = 10
	perBand := max(1, (s.pageWidth()-labelWidth)/(width+2))
	steps = steps[:min(len(steps), perBand*mostFrameBands)]
	for band := range slices.Chunk(steps, perBand) {
		s.gap()
		for _, line := range frameBand(band, slots, labelWidth, width) {
			s.line(line...)
		}
	}
	s.paragraph(span{text: indent}, span{"[ ] marks the page loaded by a fault (F)", dim})
	s.partial(len(steps), result.Get("reference_length").Float(), "steps, from step "+steps[0].Get("step").Text)
	s.partial(rows, float64(used), "frames in use")
	return s.leaveOut(result, "steps")
}

// slotsAt gives what each slot holds after a step. FIFO lists its frames by age, which
// is its slots rotated; that cannot be undone once the size cap has cut the list.
func slotsAt(step report.Value, frameCount float64) (slots []string, placed bool) {
	var frames []string
	for _, frame := range step.Get("frames").Items {
		frames = append(frames, frame.Text)
	}
	index, slot := slices.Index(frames, step.Get("page").Text), int(step.Get("slot").Float())
	if index < 0 || slot < 0 || slot >= len(frames) || index != slot && float64(len(frames)) < frameCount {
		return nil, false
	}
	turn := (index - slot + len(frames)) % len(frames)
	return slices.Concat(frames[turn:], frames[:turn]), true
}

// frameBand lays out the steps that fit across the screen, applying each to slots.
func frameBand(steps []report.Value, slots []string, labelWidth, width int) [][]span {
	label := func(text string) []span { return []span{{alignLeft(indent+text, labelWidth), dim}} }
	cell := func(text string) string { return " " + alignRight(text, width) + " " }
	pages, faults, frames := label("page"), label(""), make([][]span, len(slots))
	for slot := range frames {
		frames[slot] = label("frame " + strconv.Itoa(slot))
	}
	for _, step := range steps {
		page, fault := step.Get("page").Text, step.Get("action").Text == "fault"
		for slot := range slots {
			touched := float64(slot) == step.Get("slot").Float()
			if touched {
				slots[slot] = page
			}
			if touched && fault {
				frames[slot] = append(frames[slot], span{"[" + alignRight(page, width) + "]", yellow})
			} else {
				frames[slot] = append(frames[slot], span{text: cell(slots[slot])})
			}
		}
		mark := ""
		if fault {
			mark = "F"
		}
		pages, faults = append(pages, span{cell(page), bold}), append(faults, span{cell(mark), yellow})
	}
	return slices.Concat([][]span{pages}, frames, [][]span{faults})
}
