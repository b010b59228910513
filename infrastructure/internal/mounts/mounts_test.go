package mounts_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"oslens.invalid/oslens.git/core/host"
	"oslens.invalid/oslens.git/infrastructure/internal/mounts"
)

func TestUsage(t *testing.T) {
	assert.Equal(t, &host.FileSystemUsage{TotalBytes: 100, UsedBytes: 76, FreeBytes: 19, Inodes: &host.InodeUsage{Total: 10, Used: 4, Free: 6}},
		mounts.Usage(100, 24, 19, 10, 6), "5 reserved")
	assert.Equal(t, &host.FileSystemUsage{TotalBytes: 100, UsedBytes: 98}, mounts.Usage(100, 2, math.MaxUint64-2, 0, 0), "less than nothing free")
	assert.Equal(t, &host.FileSystemUsage{TotalBytes: 100, FreeBytes: 100}, mounts.Usage(100, 200, 100, 5, 9), "figures that cannot be right")
	assert.Nil(t, mounts.Usage(0, 0, 0, 0, 0))
}
