//go:build amd64 || arm64

package sandbox

import (
	"math"
	"slices"

	"golang.org/x/sys/unix"
)

// The filter is assembled here because go-seccomp-bpf fills the system call
// tables of every architecture at each start, and has one errno for all rules.

// A rule gives its verdict on a system call that meets all its conditions. The
// first to match wins, and one that allows without conditions comes last.
type rule struct {
	call       uint32
	conditions []condition
	verdict    uint32
}

// A condition holds when 32 bits of the arguments, masked, equal one of the values.
type condition struct {
	offset, mask uint32
	values       []uint32
}

func allow(call uint32, conditions ...condition) rule {
	return rule{call, conditions, unix.SECCOMP_RET_ALLOW}
}

// answer has the call return errno without being made; 0 is success.
func answer(errno unix.Errno, call uint32, conditions ...condition) rule {
	return rule{call, conditions, unix.SECCOMP_RET_ERRNO | uint32(errno)}
}

// Offsets in struct seccomp_data.
const (
	callOffset         = 0
	architectureOffset = 4
	argumentsOffset    = 16
)

// argument is a position among a call's arguments. Conditions look at its low
// half, which is all that the kernel reads of an int.
type argument uint32

func (a argument) masked(mask uint32, values ...uint32) condition {
	return condition{argumentsOffset + 8*uint32(a), mask, values}
}

func (a argument) is(values ...uint32) condition { return a.masked(math.MaxUint32, values...) }
func (a argument) lacks(bits uint32) condition   { return a.masked(bits, 0) }

func (a argument) isNull() []condition {
	high := a.is(0)
	high.offset += 4
	return []condition{a.is(0), high}
}

// compile refuses whatever no rule matches. That covers x32, whose calls have numbers of their own.
// The kernel's time to install a filter grows with its length and with the paths through it.
func compile(rules []rule) []unix.SockFilter {
	refuse := give(unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM))
	filter := make([]unix.SockFilter, 0, 256)
	filter = append(filter, load(architectureOffset), skip(architecture, 1, 0), refuse, load(callOffset))
	var free []uint32
	for _, r := range rules {
		if len(r.conditions) == 0 && r.verdict == unix.SECCOMP_RET_ALLOW {
			free = append(free, r.call)
			continue
		}
		body := r.body()
		filter = append(append(filter, skip(r.call, 0, len(body))), body...)
	}
	slices.Sort(free)
	for calls := range slices.Chunk(free, 12) {
		search := append(oneOf(calls, 1), give(unix.SECCOMP_RET_ALLOW), refuse)
		beyond := unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JGT | unix.BPF_K, K: calls[len(calls)-1], Jt: uint8(len(search))}
		filter = append(append(filter, beyond), search...)
	}
	return append(filter, refuse)
}

// body returns the verdict, or else leaves the call's number loaded for the next rule.
func (r rule) body() []unix.SockFilter {
	body := []unix.SockFilter{give(r.verdict)}
	for _, c := range r.conditions {
		test := []unix.SockFilter{load(c.offset)}
		if c.mask != math.MaxUint32 {
			test = append(test, unix.SockFilter{Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: c.mask})
		}
		body = slices.Concat(test, oneOf(c.values, len(body)), body)
	}
	return append(body, load(callOffset))
}

// oneOf goes on if one of the values is loaded, and otherwise skips that many steps.
func oneOf(values []uint32, otherwise int) []unix.SockFilter {
	steps := make([]unix.SockFilter, len(values))
	for i, value := range values {
		steps[i] = skip(value, len(values)-1-i, 0)
	}
	steps[len(steps)-1].Jf = uint8(otherwise)
	return steps
}

func load(offset uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
}

func skip(value uint32, ifEqual, otherwise int) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: value, Jt: uint8(ifEqual), Jf: uint8(otherwise)}
}

func give(verdict uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: verdict}
}
