package terminal

import "oslens.invalid/oslens.git/adapters/internal/report"

func drawTree(s *screen, result report.Value) report.Value {
	if !result.Get("tree", "pid").Known() {
		return result
	}
	s.gap()
	s.branch(result.Get("tree"), report.Value{}, "", "")
	return result.Without("tree")
}

// branch prints a process after twig, and its descendants after trunk.
func (s *screen) branch(process, parent report.Value, twig, trunk string) {
	details := " " + process.Get("pid").Text
	if user := process.Get("user"); user.Known() && user.Text != parent.Get("user").Text {
		details += " " + user.Text
	}
	var state string
	if text := process.Get("state").Text; text != "" && text != "sleeping" && text != "idle" {
		state = " " + text
	}
	s.line(span{twig, dim}, span{text: process.Get("name").Words()}, span{details, dim}, span{state, yellow})

	children, omitted := process.Get("children").Items, process.Get("omitted_children")
	for i, child := range children {
		if i < len(children)-1 || omitted.Float() > 0 {
			s.branch(child, process, trunk+"├─ ", trunk+"│  ")
		} else {
			s.branch(child, process, trunk+"└─ ", trunk+"   ")
		}
	}
	if omitted.Float() > 0 {
		s.line(span{trunk + "└─ … " + omitted.Text + " more", dim})
	}
}
