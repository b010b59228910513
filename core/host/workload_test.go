package host_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"oslens.invalid/oslens.git/core/host"
)

func TestWorkloadOf(t *testing.T) {
	const short, uid = "0123456789ab", "11111111-2222-3333-4444-555555555555"
	expand := strings.NewReplacer("$ID", strings.Repeat("0123456789abcdef", 4), "$UID", uid, "$U_ID", strings.ReplaceAll(uid, "-", "_"))
	for path, want := range map[string]host.Workload{
		"/":                                   {},
		"/system.slice":                       {},
		"/ipod/podcasts":                      {},
		"/system.slice/nginx.service":         {Service: "nginx.service"},
		`/system.slice/a\x2db.service/worker`: {Service: "a-b.service"},
		"/user.slice/user-1.slice/user@1.service/app.slice/sync.service": {Service: "sync.service"},
		"/user.slice/user-1.slice/session-3.scope":                       {Service: "session-3.scope"},
		"/docker/$ID":                                                    {Container: short, Runtime: "docker"},
		"/system.slice/docker-$ID.scope":                                 {Container: short, Runtime: "docker"},
		"/../docker-$ID.scope/system.slice/cron.service":                 {Container: short, Runtime: "docker", Service: "cron.service"},
		"/user.slice/user@1.service/libpod-$ID.scope/container":          {Container: short, Runtime: "podman"},
		"/lxc.payload.web/init.scope":                                    {Container: "web", Runtime: "lxc", Service: "init.scope"},
		"/machine.slice/systemd-nspawn@build.service/payload":            {Container: "build", Runtime: "machined"},
		"/kubepods/burstable/pod$UID":                                    {Pod: uid},
		"/kubepods/burstable/pod$UID/$ID":                                {Pod: uid, Container: short},
		"/kubepods.slice/kubepods-pod$U_ID.slice/crio-$ID.scope":         {Pod: uid, Container: short, Runtime: "cri-o"},
		"/kubepods-besteffort-pod$U_ID.slice/cri-containerd-$ID.scope":   {Pod: uid, Container: short, Runtime: "containerd"},
		"/containerd.service/kubepods-pod$U_ID.slice:cri-containerd:$ID": {Pod: uid, Container: short, Runtime: "containerd"},
	} {
		assert.Equal(t, want, host.WorkloadOf(expand.Replace(path)), path)
	}
	assert.Empty(t, host.WorkloadOf(expand.Replace("/machine.slice/libpod-conmon-$ID.scope")).Container)
}

func TestWorkloadString(t *testing.T) {
	assert.Empty(t, host.Workload{}.String())
	assert.Equal(t, "cron.service in cri-o container abc in pod p", host.Workload{Service: "cron.service", Container: "abc", Runtime: "cri-o", Pod: "p"}.String())
}
