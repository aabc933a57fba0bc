package roster

import (
	"slices"
	"strings"
	"testing"

	"guard/release/fleet/internal/api"
)

func TestANameTypedBelowThePagesTextIsOfTheCommonKind(t *testing.T) {
	people := []Entry{{Identity: api.Identity{User: "ann@example.com"}, Note: "Ann Lee"}}
	reading, err := Parse([]byte(Format(people) + "bob@example.com"))
	want := append(people, Entry{Identity: api.Identity{User: "bob@example.com"}})
	if err != nil || !slices.Equal(reading.Entries, want) {
		t.Errorf("%+v, %v", reading, err)
	}
}

func BenchmarkParse(b *testing.B) {
	list := []byte("Email,Host,Team\n" + strings.Repeat("ann@example.com,laptop-1,Web\n", 50_000))
	for b.Loop() {
		_, _ = Parse(list)
	}
}
