package terminal

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"oslens.invalid/oslens.git/adapters/internal/report"
)

const (
	mostJobLanes     = 20
	mostTimelineRows = 20
)

// drawSchedule draws the Gantt line, a lane for each job, and a line for each policy compared.
func drawSchedule(s *screen, result report.Value) report.Value {
	timeline, policies := result.Get("timeline").Items, result.Get("comparison").Items
	if len(timeline) == 0 {
		return result
	}
	jobs := result.Get("jobs").Items
	lanes := jobs[:min(len(jobs), mostJobLanes)]
	g := gantt{screen: s, hues: palette{}}
	for _, row := range slices.Concat(lanes, policies, []report.Value{result}) {
		g.labelWidth = max(g.labelWidth, widthOf(row.Get("pid").Text+row.Get("algorithm").Text))
	}
	g.labelWidth = min(g.labelWidth, s.pageWidth()/4)

	s.gap()
	g.span(timeline)
	g.policy(result)
	for _, job := range lanes {
		g.job(job, timeline)
	}
	g.axis(timeline)
	s.line(g.label(""), span{"█ running  · waiting", dim})
	s.partial(len(timeline), result.Get("dispatches").Float(), "dispatches")
	s.partial(len(lanes), float64(len(jobs)), "jobs returned")

	if len(policies) > 0 {
		var all []report.Value
		for _, policy := range policies {
			all = append(all, policy.Get("timeline").Items...)
		}
		s.gap()
		g.span(all)
		for _, policy := range policies {
			g.policy(policy)
		}
		g.axis(nil)
		for _, policy := range policies {
			s.partial(len(policy.Get("timeline").Items), policy.Get("dispatches").Float(), "dispatches of "+policy.Get("algorithm").Text)
		}
		result = result.With(result.Get("comparison").Without("timeline"))
	}
	if len(timeline) > mostTimelineRows {
		return s.leaveOut(result, "timeline")
	}
	return result
}

// partial says that a picture is not the whole, if so.
func (s *screen) partial(shown int, total float64, noun string) {
	if float64(shown) < total {
		s.paragraph(span{text: indent}, span{fmt.Sprintf("Showing %d of %s %s.", shown, report.Figure(total), noun), yellow})
	}
}

type gantt struct {
	*screen
	hues        palette
	labelWidth  int
	first, last report.Value // the times at the two ends
	cells       int
}

// span fits the time scale to the dispatches.
func (g *gantt) span(dispatches []report.Value) {
	g.first, g.last = report.Value{}, report.Value{}
	for _, dispatch := range dispatches {
		if start := dispatch.Get("start"); !g.first.Known() || start.Float() < g.first.Float() {
			g.first = start
		}
		if finish := dispatch.Get("finish"); finish.Float() > g.last.Float() {
			g.last = finish
		}
	}
	g.cells = g.pageWidth() - g.labelWidth - 2*len(indent) - 1
	// With a whole number of columns to a unit of time, equal slices look equal.
	if length := g.last.Float() - g.first.Float(); length >= 1 && length <= float64(g.cells) {
		g.cells = int(math.Floor(float64(g.cells)/length) * length)
	}
}

func (g *gantt) column(time report.Value) int {
	return position(time.Float(), g.first.Float(), g.last.Float(), g.cells)
}

func (g *gantt) label(text string) span {
	return span{text: indent + alignLeft(clip(text, g.labelWidth), g.labelWidth) + indent}
}

// policy draws who has the CPU: |A   |B |.
func (g *gantt) policy(policy report.Value) {
	line := []span{g.label(policy.Get("algorithm").Text)}
	at := 0
	for _, dispatch := range policy.Get("timeline").Items {
		from, to := max(at, g.column(dispatch.Get("start"))), g.column(dispatch.Get("finish"))
		if to <= from {
			continue
		}
		if from > at { // idle
			if at > 0 {
				line, at = append(line, span{"│", dim}), at+1
			}
			line = append(line, span{text: spaces(from - at)})
		}
		job := dispatch.Get("pid").Text
		if to-from > 1 { // room for a divider too
			line, from = append(line, span{"│", dim}), from+1
		}
		name, _ := split(Safe(job), to-from)
		if to-from == 1 && name != job { // an initial alone would not tell jobs apart
			name = "▒"
		}
		line = append(line, span{name + strings.Repeat("─", to-from-widthOf(name)), g.hues.of(job)})
		at = to
	}
	end := "│"
	if at < g.cells && float64(len(policy.Get("timeline").Items)) < policy.Get("dispatches").Float() {
		end = "…"
	}
	g.line(append(line, span{end, dim})...)
}

func (g *gantt) job(job report.Value, timeline []report.Value) {
	name := job.Get("pid").Text
	cells := []rune(spaces(g.cells))
	paint := func(from, to int, mark rune) {
		for i := from; i < min(to, len(cells)); i++ {
			cells[i] = mark
		}
	}
	paint(g.column(job.Get("arrival")), g.column(job.Get("completion")), '·')
	for _, dispatch := range timeline {
		if dispatch.Get("pid").Text == name {
			from := min(g.column(dispatch.Get("start")), g.cells-1)
			paint(from, max(from+1, g.column(dispatch.Get("finish"))), '█')
		}
	}
	g.line(g.label(name), span{string(cells), g.hues.of(name)})
}

// axis writes the times of the two ends, and of as many dispatches as fit between.
func (g *gantt) axis(dispatches []report.Value) {
	end := g.cells + 1 - len(g.last.Text)
	text := g.first.Text
	for _, dispatch := range dispatches {
		for _, time := range []report.Value{dispatch.Get("start"), dispatch.Get("finish")} {
			if at := g.column(time); at > len(text) && at+len(time.Text) < end {
				text = alignLeft(text, at) + time.Text
			}
		}
	}
	g.line(g.label(""), span{alignLeft(text+" ", end) + g.last.Text, dim})
}
