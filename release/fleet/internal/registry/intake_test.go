package registry

import (
	"testing"

	bolt "go.etcd.io/bbolt"
)

func TestACredentialIsCheckedWhileTheDiskIsWritten(t *testing.T) {
	s := newEventScene(t)
	s.report("a", true)
	duringWrite := put{run: func(*bolt.Tx) error {
		_, err := s.registry.Intake.Authenticate(s.credentials["a"])
		return err
	}}
	s.check(s.registry.Store.commit(func() ([]put, error) { return []put{duringWrite}, nil }))
}
