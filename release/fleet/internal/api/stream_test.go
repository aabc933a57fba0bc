package api

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"testing"
)

func statusOf(machines int) Status {
	status := Status{Version: 1, Totals: map[State]int{Silent: machines}, Machines: []Machine{}}
	status.Releases = []Release{{Version: `"machines":[]}`, Machines: machines}}
	for n := range machines {
		status.Machines = append(status.Machines, Machine{ID: fmt.Sprint(n), Note: "]}, 山田"})
	}
	return status
}

// recorder keeps the size of the largest write.
type recorder struct {
	content []byte
	largest int
}

func (r *recorder) Write(piece []byte) (int, error) {
	r.content = append(r.content, piece...)
	r.largest = max(r.largest, len(piece))
	return len(piece), nil
}

func TestAStreamedStatusIsTheSameDocument(t *testing.T) {
	for _, machines := range []int{0, 1, 200, 201, 5000} {
		want := statusOf(machines)
		var sent recorder
		err := WriteStatus(&sent, want)
		if err != nil || sent.largest > 64<<10 {
			t.Fatalf("%d machines: a write of %d bytes, %v", machines, sent.largest, err)
		}
		var whole Status
		err = json.Unmarshal(sent.content, &whole)
		if err != nil || !reflect.DeepEqual(whole, want) {
			t.Errorf("%d machines, read whole: %v", machines, err)
		}
		streamed, err := ReadStatus(bytes.NewReader(sent.content))
		if err != nil || !reflect.DeepEqual(streamed, want) {
			t.Errorf("%d machines, read as a stream: %v", machines, err)
		}
	}
}

func TestAStatusThatIsCutOffAnywhereIsAnError(t *testing.T) {
	whole, err := json.Marshal(statusOf(3))
	if err != nil {
		t.Fatal(err)
	}
	for end := range whole {
		_, err = ReadStatus(bytes.NewReader(whole[:end]))
		if err == nil {
			t.Fatalf("accepted %s", whole[:end])
		}
	}
}
