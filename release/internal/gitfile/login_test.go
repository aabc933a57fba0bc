package gitfile

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"guard/internal/testshell"
)

func TestALoginReachesTheServerAndNoCommandLine(t *testing.T) {
	testshell.NeedsUnix(t, "a git that speaks HTTP")
	for given, want := range map[string]string{
		"bot:SECRET%20%25s%27@HOST":          "bot:SECRET %s'",
		"SECRET@HOST":                        "SECRET:",
		"HOST/rules?private_token=SECRET":    "oauth2:SECRET",
		"bot@HOST/rules?access_token=SECRET": "bot:SECRET",
		// The person's own helper knows this account.
		"ann@HOST": "ann:stored",
	} {
		var received atomic.Value
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			user, password, found := r.BasicAuth()
			if found {
				received.Store(user + ":" + password)
			}
			w.Header().Set("WWW-Authenticate", `Basic realm="rules"`)
			w.WriteHeader(http.StatusUnauthorized)
		}))
		t.Cleanup(server.Close)
		home := t.TempDir()
		trace := filepath.Join(home, "trace")
		client := Client{Git: "git", Timeout: time.Minute, Env: []string{
			"PATH=" + os.Getenv("PATH"), "SystemRoot=" + os.Getenv("SystemRoot"), "HOME=" + home,
			"GIT_CONFIG_NOSYSTEM=1", "GIT_TRACE=" + trace, "GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=credential.helper",
			"GIT_CONFIG_VALUE_0=!f() { grep -q username=ann && echo password=stored; }; f",
		}}
		address := Address{Repository: "http://" + strings.Replace(given, "HOST", server.Listener.Addr().String(), 1)}
		_, err := client.Fetch(t.Context(), address, "team.toml")
		if received.Load() != want {
			t.Errorf("%s: the server got %q: %v", given, received.Load(), err)
		}
		if err == nil || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%s: the error is %v", given, err)
		}
		commands, _ := os.ReadFile(trace)
		if !strings.Contains(string(commands), "remote-http") || strings.Contains(string(commands), "SECRET") {
			t.Errorf("%s: git ran:\n%s", given, commands)
		}
	}
}
