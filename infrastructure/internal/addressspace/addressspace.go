// Package addressspace sums a process's mappings by what they map.
package addressspace

import "oslens.invalid/oslens.git/core/host"

// Usage is the memory of some mappings, in bytes.
type Usage struct {
	Size, RSS, PSS, Private, Shared, Swap uint64
}

// Groups holds the usage of each path.
type Groups map[string]*Usage

// Of returns the usage to which a mapping of path adds.
func (g Groups) Of(path []byte) *Usage {
	usage := g[string(path)]
	if usage == nil {
		usage = &Usage{}
		g[string(path)] = usage
	}
	return usage
}

// Mappings lists the groups and totals them.
func (g Groups) Mappings(source string) host.Mappings {
	var total Usage
	groups := make([]host.MappingGroup, 0, len(g))
	for path, usage := range g {
		groups = append(groups, host.MappingGroup{
			Path: path, RSSBytes: usage.RSS, SizeBytes: usage.Size, PrivateBytes: &usage.Private, SharedBytes: &usage.Shared,
		})
		total.PSS += usage.PSS
		total.Private += usage.Private
		total.Swap += usage.Swap
	}
	if len(groups) == 0 {
		return host.Mappings{Source: source}
	}
	return host.Mappings{Groups: groups, PSSBytes: &total.PSS, USSBytes: &total.Private, SwapBytes: &total.Swap, Source: source}
}
