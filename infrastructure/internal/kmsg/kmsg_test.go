package kmsg_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"oslens.invalid/oslens.git/core/host"
	"oslens.invalid/oslens.git/infrastructure/internal/kmsg"
)

func TestParse(t *testing.T) {
	const log = `3,7,1500000,-;sda: I/O error; sector "9"
 SUBSYSTEM=block
 DEVICE=1,2,3;4
not a record
30,8,2000000,-,caller=T1;caf\xc3\xa9\x0a\x5cx "quoted"
`
	boot := time.Unix(1000, 0)
	assert.Equal(t, []host.KernelRecord{
		{Sequence: 7, Level: 3, Time: time.Unix(1001, 5e8), Message: `sda: I/O error; sector "9"`},
		{Sequence: 8, Level: 6, Time: time.Unix(1002, 0), Message: "café\n\\x \"quoted\""},
	}, kmsg.Parse(log, boot))
	assert.Zero(t, kmsg.Parse(log, time.Time{})[0].Time)
}
