//go:build amd64 || arm64

package sandbox

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"golang.org/x/sys/unix"
)

// verdict runs a filter as the kernel would, for the calls that a test cannot make.
func verdict(filter []unix.SockFilter, arch, call uint32, arguments ...uint64) uint32 {
	data := [16]uint32{call, arch}
	for i, value := range arguments {
		data[4+2*i], data[5+2*i] = uint32(value), uint32(value>>32)
	}
	var loaded uint32
	for at := 0; ; at++ {
		switch step := filter[at]; step.Code {
		case load(0).Code:
			loaded = data[step.K/4]
		case give(0).Code:
			return step.K
		case skip(0, 0, 0).Code:
			at += int(map[bool]uint8{true: step.Jt, false: step.Jf}[loaded == step.K])
		case unix.BPF_JMP | unix.BPF_JGT | unix.BPF_K:
			at += int(map[bool]uint8{true: step.Jt, false: step.Jf}[loaded > step.K])
		default:
			loaded &= step.K
		}
	}
}

const allowed, refused = uint32(unix.SECCOMP_RET_ALLOW), unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)

func TestOtherSystemCallConventionsAreRefused(t *testing.T) {
	const x32 = 0x40000000
	filter := compile(runtimeRules(1))
	assert.Equal(t, allowed, verdict(filter, architecture, unix.SYS_GETPID))
	assert.Equal(t, refused, verdict(filter, architecture, unix.SYS_GETPID|x32))
	assert.Equal(t, refused, verdict(filter, unix.AUDIT_ARCH_I386, unix.SYS_GETPID))
	assert.Equal(t, refused, verdict(filter, unix.AUDIT_ARCH_ARM, unix.SYS_GETPID))
}

func TestTheFirstRuleToMeetAllItsConditionsWins(t *testing.T) {
	filter := compile([]rule{
		answer(unix.ENOSYS, 7, argument(0).is(1, 2, 3), argument(5).lacks(0b110)),
		allow(7, argument(1).isNull()...),
		allow(8),
	})
	for _, first := range []uint64{1, 2, 3, 1<<32 | 2} {
		assert.Equal(t, unix.SECCOMP_RET_ERRNO|uint32(unix.ENOSYS), verdict(filter, architecture, 7, first, 0, 0, 0, 0, 0b1001))
	}
	assert.Equal(t, allowed, verdict(filter, architecture, 7, 1, 0, 0, 0, 0, 0b100))
	assert.Equal(t, allowed, verdict(filter, architecture, 7, 4))
	assert.Equal(t, refused, verdict(filter, architecture, 7, 4, 1<<32), "a pointer has two halves")
	assert.Equal(t, refused, verdict(filter, architecture, 7, 4, 8), "an argument is not taken for the call's number")
	assert.Equal(t, allowed, verdict(filter, architecture, 8))
}

func TestExactlyTheListedCallsAreAllowed(t *testing.T) {
	var listed []uint32
	for call := uint32(300); call > 0; call -= 3 {
		listed = append(listed, call)
	}
	filter := compile(allowAll(listed...))
	for call := range uint32(310) {
		assert.Equal(t, slices.Contains(listed, call), verdict(filter, architecture, call) == allowed, call)
	}
}
