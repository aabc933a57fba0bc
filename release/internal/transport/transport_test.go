package transport

import (
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
)

// redirector stands in for the network. It sends the first request on to another address.
type redirector struct {
	to   string
	seen []string
}

func (r *redirector) RoundTrip(request *http.Request) (*http.Response, error) {
	r.seen = append(r.seen, request.Header.Get("Authorization"))
	response := &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(""))}
	if len(r.seen) == 1 && r.to != "" {
		response.StatusCode = http.StatusFound
		response.Header.Set("Location", r.to)
	}
	return response, nil
}

func TestWhereRequestsAndTokensGo(t *testing.T) {
	defer func(network http.RoundTripper) { http.DefaultTransport = network }(http.DefaultTransport)
	const token = "Bearer secret"
	for _, test := range []struct {
		from, to, refusal string
		sent              []string
	}{
		{"https://a.invalid/x", "/y", "", []string{token, token}},
		{"https://a.invalid/x", "https://b.invalid/", "", []string{token, ""}},
		{"https://a.invalid/x", "https://sub.a.invalid/", "", []string{token, ""}},
		{"https://a.invalid/x", "https://a.invalid:8443/", "", []string{token, ""}},
		{"https://a.invalid/x", "http://a.invalid/", "plain HTTP", []string{token}},
		{"https://a.invalid/x", "http://localhost/", "plain HTTP", []string{token}},
		{"http://localhost/x", "http://a.invalid/", "loopback only", []string{token}},
		{"http://127.0.0.1:1/x", "", "", []string{token}},
		{"http://[::1]/x", "", "", []string{token}},
		{"http://a.invalid/x", "", "loopback only", nil},
		{"http://localhost.invalid/x", "", "loopback only", nil},
		{"http://127.0.0.1.invalid/x", "", "loopback only", nil},
		{"https://me:word@a.invalid/x", "", "user or password", nil},
		{"ftp://a.invalid/x", "", "not an address", nil},
	} {
		network := &redirector{to: test.to}
		http.DefaultTransport = network
		request, _ := http.NewRequest(http.MethodGet, test.from, nil)
		response, err := Do(request, "secret")
		if err == nil {
			_ = response.Body.Close()
		}
		if (err == nil) != (test.refusal == "") || err != nil && !strings.Contains(err.Error(), test.refusal) || !slices.Equal(network.seen, test.sent) {
			t.Errorf("%s to %q: sent %q, error %v", test.from, test.to, network.seen, err)
		}
	}
}
