package diagnose

import "slices"

// rule looks for one kind. Its findings come worst first. A gap is the reason
// why it may have missed some.
type rule struct {
	kind Kind
	find func(*scene) (findings []Finding, gap string)
	// needs says what the rule relies on, beyond what find checks itself.
	needs need
}

type need int

const (
	processes need = 1 << iota // all of them
	movement                   // counters that move
)

// rules are in the order in which findings of one severity are listed.
func rules() []rule {
	return []rule{
		{"oom_kill", oomKills, 0},
		{"hung_mount", hungMounts, 0},
		{"filesystem_full", fullFileSystems, 0},
		{"inodes_full", fullInodes, 0},
		{"memory_pressure", memoryPressure, 0},
		{"memory_growth", memoryGrowth, processes | movement},
		{"fd_exhaustion", descriptorExhaustion, processes},
		{"task_exhaustion", taskExhaustion, processes},
		{"listen_overflow", listenOverflows, 0},
		{"stuck_process", stuckProcesses, processes},
		{"cpu_throttled", throttledCgroups, movement},
		{"cpu_hog", cpuHogs, processes | movement},
		{"context_switch_storm", switchStorms, processes | movement},
		{"cpu_contention", cpuContention, processes | movement},
		{"heavy_io", heavyIO, processes | movement},
		{"deleted_open_files", deletedOpenFiles, processes},
		{"socket_leak", socketLeaks, 0},
		{"network_errors", networkErrors, movement},
		{"zombies", zombies, processes},
	}
}

// Examine applies every rule to an observation.
func Examine(observation Observation) Report {
	s := newScene(observation)
	report := Report{Status: healthy}
	var byKind [][]Finding
	for _, rule := range rules() {
		findings, gap := rule.find(s)
		for i := range findings {
			findings[i].Kind = rule.kind
		}
		slices.SortStableFunc(findings, worstFirst)
		byKind = append(byKind, findings)
		if gap = s.widestGap(rule.needs, gap); gap != "" {
			report.Unchecked = append(report.Unchecked, Unchecked{rule.kind, gap})
		} else {
			report.Checked = append(report.Checked, rule.kind)
		}
	}
	kept, omitted := shortlist(byKind)
	report.Findings, report.Omitted = byCause(kept), len(omitted)
	if len(kept) > 0 {
		report.Status = report.Findings[0].Severity
	}
	report.Headline, report.Remarks = s.summarize(report), s.notes(omitted)
	return report
}

// widestGap prefers a reason that explains the rule's own.
func (s *scene) widestGap(needs need, own string) string {
	table := s.Closing.Processes.Value
	unread := gapOf("processes", s.Opening.Processes.Err, s.Closing.Processes.Err)
	switch {
	case needs&processes != 0 && unread != "":
		return unread
	case needs&movement != 0 && s.still:
		return "the counters did not move, as in a saved copy"
	case needs&processes != 0 && (table.Hidden || table.Forbidden > 0):
		return "other users' processes are hidden from this one"
	}
	return own
}
