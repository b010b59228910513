//go:build amd64 || arm64

package sandbox

import (
	"math"

	"golang.org/x/sys/unix"
)

// The filter is assembled here because go-seccomp-bpf fills the system call
// tables of every architecture at each start, and has one errno for all rules.

// A rule gives its verdict on a system call that meets all its conditions. The first to match wins.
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
func compile(rules []rule) []unix.SockFilter {
	refuse := give(unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM))
	filter := []unix.SockFilter{load(architectureOffset), skip(architecture, 1, 0), refuse, load(callOffset)}
	for _, r := range rules {
		body := r.body()
		filter = append(append(filter, skip(r.call, 0, len(body))), body...)
	}
	return append(filter, refuse)
}

// body returns the verdict, or else leaves the call's number loaded for the next rule.
func (r rule) body() []unix.SockFilter {
	body := []unix.SockFilter{give(r.verdict)}
	if len(r.conditions) == 0 {
		return body
	}
	for _, c := range r.conditions {
		test := []unix.SockFilter{load(c.offset), {Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: c.mask}}
		last := len(c.values) - 1
		for i, value := range c.values[:last] {
			test = append(test, skip(value, last-i, 0))
		}
		body = append(append(test, skip(c.values[last], 0, len(body))), body...)
	}
	return append(body, load(callOffset))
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
