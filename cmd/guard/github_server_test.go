//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
)

const gitHubToken = "github-secret"

// gitHub stands in for the REST API of the private repository acme/guard, as GitHub's documentation describes it.
// Its release channel-10 holds the publisher's channel folder.
type gitHub struct {
	publisher
	location string
	requests atomic.Int64
	// override, when it is set, sees each request to the API first and reports whether it has answered.
	override atomic.Pointer[interceptor]
	// storage is where an asset's download is redirected to. With "", the API sends the asset itself.
	storage atomic.Value
	api     string
}

func newGitHub(p publisher) *gitHub {
	g := &gitHub{publisher: p}
	routes := http.NewServeMux()
	for _, repository := range []string{"/api/v3/repos/acme/guard", "/api/v3/repositories/7"} {
		routes.HandleFunc("GET "+repository+"/releases", g.listReleases)
		routes.HandleFunc("GET "+repository+"/releases/10/assets", g.listAssets)
		routes.HandleFunc("GET "+repository+"/releases/assets/{id}", g.getAsset)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		g.requests.Add(1)
		override := g.override.Load()
		switch {
		case override != nil && (*override)(w, r):
		case strings.HasPrefix(r.URL.Path, "/storage/"):
			g.serveStored(w, r)
		case r.Header.Get("Authorization") == "Bearer revoked":
			http.Error(w, `{"message": "Bad credentials"}`, http.StatusUnauthorized)
		case r.Header.Get("Authorization") != "Bearer "+gitHubToken:
			http.Error(w, `{"message": "Not Found"}`, http.StatusNotFound)
		default:
			routes.ServeHTTP(w, r)
		}
	}))
	storage := httptest.NewServer(http.HandlerFunc(g.serveStored))
	p.Cleanup(server.Close)
	p.Cleanup(storage.Close)
	g.api = server.URL
	g.storage.Store(storage.URL)
	g.location = "github://" + server.Listener.Addr().String() + "/acme/guard"
	return g
}

// answerAll replaces the answer to every request whose path holds a text.
func (g *gitHub) answerAll(text string, handler http.HandlerFunc) {
	g.override.Store(new(interceptor(func(w http.ResponseWriter, r *http.Request) bool {
		if !strings.Contains(r.URL.Path, text) {
			return false
		}
		handler(w, r)
		return true
	})))
}

// listReleases hides the channel on the second page, among releases that must not be taken for it.
func (g *gitHub) listReleases(w http.ResponseWriter, r *http.Request) {
	var releases []any
	add := func(id int, tag string, draft bool) {
		releases = append(releases, map[string]any{"id": id, "tag_name": tag, "draft": draft})
	}
	add(11, "channel-11", true)
	add(9, "channel-9", false)
	for n := range 120 {
		add(100+n, fmt.Sprint("v1.0.", n), false)
	}
	add(10, "channel-10", false)
	add(1, "channel", false)
	sendPage(w, r, releases)
}

func (g *gitHub) fileNames() (names []string) {
	entries, _ := os.ReadDir(g.path("channel"))
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// listAssets puts the channel's files on the second page, and a failed upload after them.
func (g *gitHub) listAssets(w http.ResponseWriter, r *http.Request) {
	assets := slices.Repeat([]any{map[string]any{"id": 999, "name": "other.deb", "state": "uploaded"}}, 100)
	for id, name := range g.fileNames() {
		assets = append(assets, map[string]any{"id": id, "name": name, "state": "uploaded"})
	}
	sendPage(w, r, append(assets, map[string]any{"id": 999, "name": "manifest.json", "state": "starter"}))
}

func sendPage(w http.ResponseWriter, r *http.Request, items []any) {
	size, _ := strconv.Atoi(r.FormValue("per_page"))
	page, _ := strconv.Atoi(r.FormValue("page"))
	end := min(page*size, len(items))
	if end < len(items) {
		w.Header().Set("Link", fmt.Sprintf(`<http://%s%s?page=%d>; rel="next"`, r.Host, r.URL.Path, page+1))
	}
	_ = json.NewEncoder(w).Encode(items[(page-1)*size : end])
}

func (g *gitHub) getAsset(w http.ResponseWriter, r *http.Request) {
	id, _ := strconv.Atoi(r.PathValue("id"))
	names := g.fileNames()
	switch storage := g.storage.Load().(string); {
	case id >= len(names):
		http.NotFound(w, r)
	case r.Header.Get("Accept") != "application/octet-stream":
		fmt.Fprintf(w, `{"id": %d}`, id)
	case storage == "":
		fmt.Fprint(w, g.read("channel/"+names[id]))
	default:
		http.Redirect(w, r, storage+"/storage/"+names[id]+"?signature=1", http.StatusFound)
	}
}

func (g *gitHub) serveStored(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Authorization") != "" {
		g.Error("the token followed the redirect")
	}
	fmt.Fprint(w, g.read("channel/"+strings.TrimPrefix(r.URL.Path, "/storage/")))
}
