package tool

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"oslens.invalid/oslens.git/core/spelling"
)

// ErrUnknown is wrapped by the error for a name that no tool has.
var ErrUnknown = errors.New("unknown tool")

// Registry is a fixed catalogue of sound tools.
type Registry struct {
	tools    []Tool
	withheld []Tool // left out by Only
}

// NewRegistry refuses a faulty tool, and a name used twice.
func NewRegistry(tools ...Tool) (*Registry, error) {
	var faults []error
	seen := map[string]bool{}
	for _, t := range tools {
		faults = append(faults, t.fault())
		if seen[t.spec.Name] {
			faults = append(faults, fmt.Errorf("tool %q is registered twice", t.spec.Name))
		}
		seen[t.spec.Name] = true
	}
	if err := errors.Join(faults...); err != nil {
		return nil, err
	}
	return &Registry{tools: slices.Clone(tools)}, nil
}

// Tools returns the tools in the order of registration.
func (r *Registry) Tools() []Tool { return slices.Clone(r.tools) }

// Toolsets returns the names of the toolsets, in order of first appearance.
func (r *Registry) Toolsets() []string {
	var names []string
	for _, t := range r.tools {
		if !slices.Contains(names, t.spec.Toolset) {
			names = append(names, t.spec.Toolset)
		}
	}
	return names
}

// Find returns the tool of that name, or an error that wraps [ErrUnknown].
func (r *Registry) Find(name string) (Tool, error) {
	for i := range r.tools {
		if r.tools[i].spec.Name == name {
			return r.tools[i], nil
		}
	}
	if at := slices.IndexFunc(r.withheld, func(t Tool) bool { return t.spec.Name == name }); at >= 0 {
		return Tool{}, fmt.Errorf("%w %q: its toolset, %q, is not enabled", ErrUnknown, name, r.withheld[at].spec.Toolset)
	}
	names := make([]string, len(r.tools))
	for i := range r.tools {
		names[i] = r.tools[i].spec.Name
	}
	return Tool{}, fmt.Errorf("%w %.80q%s", ErrUnknown, name, suggestion(name, names))
}

// Only narrows the catalogue to some toolsets; none means all.
func (r *Registry) Only(toolsets ...string) (*Registry, error) {
	if len(toolsets) == 0 {
		return r, nil
	}
	known := r.Toolsets()
	for _, name := range toolsets {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("unknown toolset %.80q (there are: %s)%s", name, strings.Join(known, ", "), suggestion(name, known))
		}
	}
	narrowed := &Registry{withheld: slices.Clone(r.withheld)}
	for _, t := range r.tools {
		if slices.Contains(toolsets, t.spec.Toolset) {
			narrowed.tools = append(narrowed.tools, t)
		} else {
			narrowed.withheld = append(narrowed.withheld, t)
		}
	}
	return narrowed, nil
}

func suggestion(name string, known []string) string {
	if nearest, plausible := spelling.Nearest(name, known); plausible {
		return fmt.Sprintf("; did you mean %q?", nearest)
	}
	return ""
}
