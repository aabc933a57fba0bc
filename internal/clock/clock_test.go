package clock

import (
	"testing"
	"time"
)

func TestEarlierAndLater(t *testing.T) {
	first := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	second := first.Add(time.Nanosecond)
	for _, pair := range [][2]time.Time{{first, second}, {{}, first}, {first, first}} {
		early, late := pair[0], pair[1]
		if !Earlier(early, late).Equal(early) || !Earlier(late, early).Equal(early) {
			t.Errorf("Earlier of %v and %v is not the first", early, late)
		}
		if !Later(early, late).Equal(late) || !Later(late, early).Equal(late) {
			t.Errorf("Later of %v and %v is not the second", early, late)
		}
	}
}
