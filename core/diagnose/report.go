// Package diagnose finds what is wrong with a machine, and who is behind it.
//
// [Examine] is a pure function from an [Observation] to a [Report]. Its rules ask
// of each resource how much of it is used, who waits for it, and what has failed.
package diagnose

// Report is the verdict on one observation.
type Report struct {
	Status    Severity    `json:"status" description:"ok, warning or critical: the worst finding."`
	Findings  []Finding   `json:"findings" description:"Worst first; findings with one cause are neighbours."`
	Checked   []Kind      `json:"checked" description:"Kinds that were looked for in full."`
	Unchecked []Unchecked `json:"unchecked" description:"Kinds that could be looked for only in part, or not at all."`

	// Headline and Remarks are the summary and the notes of the result that carries the report.
	Headline string   `json:"-"`
	Remarks  []string `json:"-"`
	// Omitted counts the findings that were left out to keep the report short.
	Omitted int `json:"-"`
}

// Severity is "ok", "warning" or "critical". A finding is never "ok".
type Severity string

const (
	healthy  Severity = "ok"
	warning  Severity = "warning"
	critical Severity = "critical"
)

// Kind names a kind of trouble, such as "cpu_hog".
type Kind string

// Unchecked is a kind that may be present although it has no finding.
type Unchecked struct {
	Kind   Kind   `json:"kind"`
	Reason string `json:"reason"`
}

// Finding is one thing that is wrong.
type Finding struct {
	Kind     Kind     `json:"kind"`
	Severity Severity `json:"severity"`
	Title    string   `json:"title"`
	PID      *int     `json:"pid"`
	Name     *string  `json:"name" description:"Of the process."`
	Path     *string  `json:"path" description:"A mount point, a cgroup or a network interface."`
	// Command is left for the caller to fill in: reading a command line may block.
	Command  string   `json:"command,omitempty" description:"The start of the process's command line."`
	Evidence Evidence `json:"evidence"`
	NextCall Call     `json:"next_call" description:"The call that tells more."`

	// causes are what the finding is about. Findings that share one are neighbours.
	causes []cause
}

// Call is a tool and the arguments to call it with.
type Call struct {
	Tool      string    `json:"tool"`
	Arguments Arguments `json:"arguments"`
}

// Arguments holds those of a [Call] that differ from the tool's defaults.
type Arguments struct {
	PID      int    `json:"pid,omitempty"`
	RootPID  int    `json:"root_pid,omitempty"`
	MaxDepth int    `json:"max_depth,omitempty"`
	Path     string `json:"path,omitempty"`
	RankBy   string `json:"rank_by,omitempty"`
	SortBy   string `json:"sort_by,omitempty"`
	State    string `json:"state,omitempty"`
	Port     uint16 `json:"port,omitempty"`
	Source   string `json:"source,omitempty"`
	Pattern  string `json:"pattern,omitempty"`
}
