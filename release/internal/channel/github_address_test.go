package channel

import "testing"

func TestRepositoryAddresses(t *testing.T) {
	const refused = ""
	for location, want := range map[string]string{
		"github://github.com/acme/guard":           "https://api.github.com/",
		"github://GitHub.com/acme/guard.git/":      "https://api.github.com/",
		"github://acme.ghe.com/acme/guard":         "https://api.acme.ghe.com/",
		"github://git.example.com:8443/acme/guard": "https://git.example.com:8443/api/v3/",
		"github://127.0.0.1:8080/acme/guard":       "http://127.0.0.1:8080/api/v3/",
		"github://acme/guard":                      refused,
		"github:acme/guard":                        refused,
		"github://me:secret@github.com/acme/guard": refused,
		"github://github.com/acme/guard/releases":  refused,
		"github://github.com/../guard":             refused,
		"github://github.com//guard":               refused,
		"github://github.com/acme/a;b":             refused,
		"github://github.com:$(id)/acme/guard":     refused,
		"github://--help/acme/guard":               refused,
	} {
		repository, err := ParseRepository(location)
		got := refused
		if err == nil {
			got = repository.api()
		}
		if got != want {
			t.Errorf("%s: got %q (%v), want %q", location, got, err, want)
		}
	}
}
