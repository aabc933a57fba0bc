package server

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"testing"
	"time"

	"guard/release/fleet/internal/api"
)

// disk is what a machine remembers between reports. A copy of it is a clone.
type disk struct {
	api.Enrolled
	name string
	last api.Serial
}

func (f *testFleet) image(name string) disk {
	image := disk{Enrolled: f.enroll(name), name: name}
	f.sync(&image)
	return image
}

func (f *testFleet) sync(machine *disk, edits ...func(*api.Report)) {
	f.Helper()
	machine.last = api.Serial{Number: machine.last.Number + 1, Mark: rand.Text(), Follows: machine.last.Mark}
	f.report(machine.Enrolled, append(edits, machine.sign)...)
}

func (d disk) sign(report *api.Report) { report.Machine, report.Serial = d.name, d.last }

func (f *testFleet) reportAccount(host disk, user string, edits ...func(*api.Report)) {
	f.Helper()
	report := f.healthyReport(host.Enrolled, append(edits, host.sign)...)
	report.User = user
	f.expect(200, "POST "+api.AccountReportPath, host.Credential, report)
}

func TestAHealthyCloneCoversForNoBrokenOne(t *testing.T) {
	f := newFleet(t)
	image := f.image("vm")
	broken, healthy, late := image, image, image
	for range 2 {
		f.sync(&broken, switchedOff)
		f.sync(&healthy)
		f.stop()
		f.start()
	}
	f.expectStates("vm unprotected, vm protected")

	// A clone that starts later takes the place of one that has gone, but never of one with bad news.
	f.wait(3 * time.Hour)
	f.sync(&late)
	f.expectStates("vm unprotected, vm protected")
	f.sync(&healthy)
	f.sync(&broken, uninstalled)
	f.sync(&late)
	f.expectStates("vm unprotected, vm protected, vm protected")

	f.expect(200, "POST "+api.MachinesPath+f.status().Machines[1].ID+"/revoke", adminToken, nil)
	f.expect(401, "POST "+api.ReportPath, image.Credential, "{}")
}

func TestClonesGoByTheirOwnNames(t *testing.T) {
	f := newFleet(t)
	image := f.image("image")
	one, two := image, image
	one.name, two.name = "one", "two"
	f.sync(&one, switchedOff)
	f.sync(&two)
	f.expectStates("one unprotected, two protected")
	f.sync(&one)
	f.expectStates("one protected, two protected")
	f.expect(200, "GET /machine?id=two", adminToken, nil, "Clone of")
}

func TestOneMachineIsNeverItsOwnClone(t *testing.T) {
	f := newFleet(t)
	machine := f.image("a")
	backup := f.expect(200, "GET "+api.BackupPath, adminToken, nil)
	// A receipt is lost, the first release runs for a while, and the host gets another name.
	f.report(machine.Enrolled, machine.sign)
	f.report(machine.Enrolled)
	machine.last = api.Serial{}
	f.sync(&machine)
	machine.name = "renamed"
	f.sync(&machine)
	f.expectStates("a protected")

	f.stop()
	f.data = t.TempDir()
	f.check(os.WriteFile(filepath.Join(f.data, "fleet.db"), []byte(backup), 0o600))
	f.start()
	f.sync(&machine)
	f.expectStates("a protected")
}

func TestEachAccountOfAnInstallForAllUsersHasARow(t *testing.T) {
	f := newFleet(t)
	host := f.image("box")
	clone := host
	f.expect(200, "PUT "+api.RosterPath, adminToken, "ann@box\nbob@box\n")
	for range 2 {
		f.sync(&host)
		f.reportAccount(host, "ann", switchedOff)
		f.reportAccount(host, "bob")
		f.stop()
		f.start()
	}
	f.expectStates("ann@box unprotected, bob@box protected, box protected")
	f.sync(&clone)
	f.reportAccount(clone, "ann")
	f.expectStates("ann@box unprotected, ann@box protected, bob@box protected, box protected, box protected")

	// Someone who enrols keeps their row, and their own reports count from then on.
	bob := api.Identity{Machine: "box", User: "bob"}
	own, err := f.machines.Intake.Enroll(api.Enrolment{Identity: bob})
	f.check(err)
	f.report(own, func(r *api.Report) { r.Identity = bob })
	f.reportAccount(host, "bob", switchedOff)
	f.sync(&clone, uninstalled)
	f.expectStates("ann@box unprotected, ann@box unprotected, box unprotected, bob@box protected, box protected")
}
