package diagnose

// cause is a process, a mount or a cgroup that findings can have in common.
type cause struct {
	pid           int
	mount, cgroup string
}
