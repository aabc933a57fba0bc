package recent

import "testing"

func TestTheNewestAreKeptAndTheOldestForgotten(t *testing.T) {
	squares := Map[int, int]{Limit: 10}
	for n := range 100 {
		squares.Put(n, n*n)
		kept := max(0, n-9)
		if square, _ := squares.Get(kept); square != kept*kept {
			t.Fatalf("after %d, %d has the value %d", n, kept, square)
		}
		if _, found := squares.Get(n - 20); found {
			t.Fatalf("after %d, %d is still there", n, n-20)
		}
	}
}
