package diagnose

import (
	"cmp"
	"slices"
)

// maxFindings keeps a report small enough to be read whole. It is exceeded only
// to give every kind that was found its one finding.
const maxFindings = 10

// cause is a process, a mount or a cgroup that findings can have in common.
type cause struct {
	pid           int
	mount, cgroup string
}

func worstFirst(a, b Finding) int {
	order := []Severity{critical, warning}
	return cmp.Compare(slices.Index(order, a.Severity), slices.Index(order, b.Severity))
}

// shortlist lets the kinds take turns, so that many of one crowd out no other.
func shortlist(byKind [][]Finding) (kept, omitted []Finding) {
	quotas, total := make([]int, len(byKind)), 0
	for turn := range maxFindings {
		for i, findings := range byKind {
			if turn < len(findings) && (turn == 0 || total < maxFindings) {
				quotas[i]++
				total++
			}
		}
	}
	for i, findings := range byKind {
		kept, omitted = append(kept, findings[:quotas[i]]...), append(omitted, findings[quotas[i]:]...)
	}
	return kept, omitted
}

// byCause orders findings worst first, each followed by those that share a cause
// with it. They are one incident, so they take its severity.
func byCause(findings []Finding) []Finding {
	rest := slices.Clone(findings)
	slices.SortStableFunc(rest, worstFirst)
	ordered := make([]Finding, 0, len(rest))
	for len(rest) > 0 {
		severity := rest[0].Severity
		var causes []cause
		related := func(f Finding) bool {
			return slices.ContainsFunc(f.causes, func(c cause) bool { return slices.Contains(causes, c) })
		}
		for next := 0; next >= 0; next = slices.IndexFunc(rest, related) {
			finding := rest[next]
			finding.Severity = severity
			ordered, causes = append(ordered, finding), append(causes, finding.causes...)
			rest = slices.Delete(rest, next, next+1)
		}
	}
	return ordered
}
