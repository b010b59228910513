//go:build linux && interop

package httpe2e

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"oslens.invalid/oslens.git/tests/internal/harness"
)

// nginxMain stands in for the distribution's nginx.conf.
const nginxMain = `
daemon off; master_process off; user root; pid nginx.pid;
events { worker_connections 1024; }
http {
	access_log off;
	client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp; uwsgi_temp_path temp; scgi_temp_path temp;
	include oslens.conf;
}`

// documented returns the first block in a language from the deployment page.
func documented(t *testing.T, language string) []byte {
	t.Helper()
	page, err := os.ReadFile(filepath.Join(harness.Root(), "docs", "deployment.md"))
	require.NoError(t, err)
	_, section, _ := bytes.Cut(page, []byte("## Reverse proxy"))
	block := regexp.MustCompile("(?s)```" + language + "\n(.*?)```").FindSubmatch(section)
	require.NotNil(t, block)
	return block[1]
}

func startNginx(t *testing.T, ca authority) {
	t.Helper()
	dir, pair := t.TempDir(), ca.serverSettings(t, "oslens.example.com")
	require.NoError(t, os.Rename(pair["transport.tls.cert_file"].(string), filepath.Join(dir, "oslens.crt")))
	require.NoError(t, os.Rename(pair["transport.tls.key_file"].(string), filepath.Join(dir, "oslens.key")))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "oslens.conf"), documented(t, "nginx"), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "nginx.conf"), []byte(nginxMain), 0o600))
	program, err := exec.LookPath("nginx")
	if err != nil {
		program = "/usr/sbin/nginx"
	}
	nginx, log := exec.Command(program, "-p", dir, "-c", filepath.Join(dir, "nginx.conf"), "-e", "stderr"), &harness.Buffer{}
	nginx.Stderr = log
	require.NoError(t, nginx.Start(), "this test needs nginx")
	t.Cleanup(func() {
		_ = nginx.Process.Kill()
		_ = nginx.Wait()
		t.Logf("nginx said:\n%.2000s", log)
	})
}

func startReplica(t *testing.T, port int) *server {
	t.Helper()
	s := configure(t, nil)
	access, err := os.ReadFile(s.configFile())
	require.NoError(t, err)
	security := regexp.MustCompile(`"security":(.*),"transport"`).FindSubmatch(access)[1]
	require.NoError(t, os.WriteFile(s.configFile()+".yaml", fmt.Appendf(documented(t, "yaml"), "security: %s\n", security), 0o600))
	command := harness.Command(t, "--config", s.configFile()+".yaml", "--http", fmt.Sprint(port))
	command.Dir = s.dir
	s.HTTPServer = harness.Listen(t, command)
	return s
}

// In its own network namespace, the documented configuration runs as it is written.
func TestProxyKeepsCallsSucceedingWhileAReplicaStops(t *testing.T) {
	harness.Isolate(t, func(t *testing.T) {
		ca := newAuthority(t)
		leaving, staying := startReplica(t, 5051), startReplica(t, 5052)
		startNginx(t, ca)
		front := &server{HTTPServer: &harness.HTTPServer{
			URL: "https://127.0.0.1", Stderr: staying.Stderr, Transport: &http.Transport{TLSClientConfig: ca.clientConfig(), MaxIdleConnsPerHost: 32},
		}}
		t.Cleanup(front.Transport.CloseIdleConnections)
		public := func(r request) request { return r.as(alice).with(header{"Host": "oslens.example.com"}) }
		require.Eventually(t, func() bool {
			got, _ := front.try(t.Context(), public(get("/health")))
			return got.status == http.StatusOK
		}, harness.Patience, 20*time.Millisecond)

		large := public(invoke(seek(1)))
		large.body += string(bytes.Repeat([]byte{' '}, largestBody-len(large.body)))
		require.NoError(t, front.send(t, large).answers(1))
		// They are under way only if progress comes through unbuffered. The two go to a replica each.
		slow := []func() reply{front.running(t, public(modern(watch(3)))), front.running(t, public(old(watch(3))))}

		var last atomic.Int64
		var enough atomic.Bool
		var clients sync.WaitGroup
		last.Store(1)
		for i := range 18 {
			clients.Go(func() {
				for way := []func(call) request{invoke, modern, old}[i%3]; !enough.Load(); {
					id := int(last.Add(1))
					got, err := front.try(t.Context(), public(way(seek(id))))
					if !assert.NoError(t, err) || !assert.NoError(t, got.answers(id)) {
						return
					}
				}
			})
		}
		awaitCalls := func() {
			goal := last.Load() + 300
			assert.Eventually(t, func() bool { return last.Load() > goal }, harness.Patience, 10*time.Millisecond)
		}
		awaitCalls()
		assert.NoError(t, leaving.Process.Signal(syscall.SIGTERM))
		assert.Zero(t, leaving.Wait(t))
		awaitCalls()
		enough.Store(true)
		clients.Wait()

		for _, finish := range slow {
			assert.True(t, finish().hasResult())
		}
		left, stayed := leaving.recordedSeeks(t), staying.recordedSeeks(t)
		t.Logf("%d calls went to the replica that stopped, and %d to the other", len(left), len(stayed))
		assert.Greater(t, len(left), 100)
		for id := range int(last.Load()) {
			require.Equal(t, 1, left[id+1]+stayed[id+1], "records of call %d", id+1)
		}
	})
}

func TestFullLoad(t *testing.T) { checkLoad(t, 50_000) }
