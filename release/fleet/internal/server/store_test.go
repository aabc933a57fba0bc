package server

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"guard/release/fleet/internal/api"
	"guard/release/fleet/internal/registry"
)

func large(report *api.Report) { report.Platform = strings.Repeat("x", 100_000) }

func TestADamagedStoreIsRefusedByName(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a store that bbolt failed to open stays mapped, and can't be cleaned up")
	}
	f := newFleet(t)
	for n := range 8 {
		f.report(f.enroll(fmt.Sprint("m", n)), large)
	}
	whole, page := []byte(f.expect(200, "GET "+api.BackupPath, adminToken, nil)), os.Getpagesize()
	// Only the page that holds the start of a report is spoilt, which no record needs.
	reports := slices.Clone(whole)
	for n := 0; n < len(whole); n += page {
		if bytes.Contains(whole[n:n+page], []byte(`"platform"`)) && !bytes.Contains(whole[n:n+page], []byte("credential_sha256")) {
			clear(reports[n : n+16])
		}
	}
	for damage, content := range map[string][]byte{
		"empty": nil, "text": []byte("<html>"), "five pages": whole[:5*page], "half": whole[:len(whole)/2], "one page short": whole[:len(whole)-page],
		"zeros": append(slices.Clone(whole[:2*page]), make([]byte, len(whole))...), "reports": reports,
	} {
		file := filepath.Join(t.TempDir(), "fleet.db")
		f.check(os.WriteFile(file, content, 0o600))
		if _, err := registry.Open(file, registry.Options{}); err == nil || !strings.Contains(err.Error(), file) || !strings.Contains(err.Error(), "restore a backup") {
			t.Errorf("%s: %v", damage, err)
		}
	}
	if _, err := registry.Open(filepath.Join(f.data, "fleet.db"), registry.Options{}); err == nil || !strings.Contains(err.Error(), "another server") {
		t.Error(err)
	}
}

func TestNoReportIsAcknowledgedIntoAReplacedStore(t *testing.T) {
	f := newFleet(t)
	machine, file := f.enroll("a"), filepath.Join(f.data, "fleet.db")
	f.check(os.WriteFile(file+".copy", []byte(f.expect(200, "GET "+api.BackupPath, adminToken, nil)), 0o600))
	if err := os.Rename(file+".copy", file); err != nil {
		t.Skip(err)
	}
	f.expect(503, "GET /healthz", "", nil, "replaced")
	f.expect(500, "POST "+api.ReportPath, machine.Credential, `{"version":1,"machine":"a"}`, "stored nothing")
	f.expectStates("a never seen")
}

func TestASlowBackupHoldsUpNoReport(t *testing.T) {
	f := newFleet(t)
	f.Client().Timeout = 20 * time.Second
	f.check(f.machines.Store.Backup(io.Discard, func(io.Reader, int64) {
		for n := range 8 {
			f.report(f.enroll(fmt.Sprint("m", n)), large)
		}
	}))
}
