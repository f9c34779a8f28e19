package main

import (
	"cmp"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/replay"
	"github.com/channelbar/channelbar/cdfcore/search"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/channels"
	"github.com/channelbar/channelbar/internal/core/copysearch"
	"github.com/channelbar/channelbar/internal/server"
	"github.com/channelbar/channelbar/internal/settings"
	"github.com/channelbar/channelbar/native"
)

// shownFolder presents a folder to the reader as an instance with one private channel, which cannot be changed.
type shownFolder struct {
	dir, id string
	token   string
	// launchToken works once, since other users of the machine can read a browser's arguments.
	launchToken string
	launched    atomic.Bool

	pages  http.Handler
	routes *http.ServeMux
	app    *server.Server
	index  *folderIndex
}

func newShownFolder(folder *native.Folder, pages http.Handler) (*shownFolder, error) {
	address, _ := weburl.Parse(folder.Snapshot.URL)
	s := &shownFolder{
		dir: folder.Dir, id: channels.ID(address, false), token: rand.Text(), launchToken: rand.Text(),
		pages: pages, routes: http.NewServeMux(), index: newFolderIndex(folder),
	}
	config, err := settings.ReadNative(map[string]string{"OWNER_TOKEN": s.token})
	if err != nil {
		return nil, err
	}
	s.app = server.New(config)
	channel := "/api/channels/" + s.id
	for path, answer := range map[string]func(*native.Folder, *http.Request) (any, error){
		"/instance.json": s.instance, "/api/channels": s.list, channel: s.status, channel + "/manifest": s.manifest, "/api/search": s.search,
	} {
		s.routes.HandleFunc("GET "+path, func(w http.ResponseWriter, r *http.Request) {
			// The folder may have been updated since the last request.
			folder, err := native.OpenFolder(s.dir)
			var value any
			if err == nil {
				w.Header().Set(api.SnapshotHeader, folder.Snapshot.ID)
				value, err = answer(folder, r)
			}
			sendJSON(w, value, err)
		})
	}
	s.routes.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		sendJSON(w, nil, api.Problemf(http.StatusNotFound, "A folder can only be read here. channelbar serve does the rest."))
	})
	return s, nil
}

func (s *shownFolder) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	host := url.URL{Host: r.Host}
	cookie := http.Cookie{Name: "channelbar-open-" + host.Port(), Value: s.token, Path: "/", HttpOnly: true, SameSite: http.SameSiteStrictMode}
	given, path := r.URL.Query().Get("token"), r.URL.Path
	switch channel := "/api/channels/" + s.id; {
	case host.Hostname() != "127.0.0.1" && host.Hostname() != "localhost":
		http.Error(w, "The folder is shown only at 127.0.0.1.", http.StatusMisdirectedRequest)
	case path == "/reader.html" && (isToken(given, s.token) || isToken(given, s.launchToken) && !s.launched.Swap(true)):
		http.SetCookie(w, &cookie)
		http.Redirect(w, r, path, http.StatusSeeOther)
	case path == "/":
		http.Redirect(w, r, "/reader.html", http.StatusSeeOther)
	case !server.Serves(path):
		s.pages.ServeHTTP(w, r)
	case !s.admits(r, cookie.Name):
		sendJSON(w, nil, api.Problemf(http.StatusUnauthorized, "Use the address that channelbar open printed, with its token."))
	case (r.Method == http.MethodGet || r.Method == http.MethodHead) &&
		(strings.HasPrefix(path, "/copy/"+s.id) || path == channel+"/channel" || path == channel+"/snapshots" || path == channel+"/diff"):
		s.serveAsInstance(w, r)
	default:
		s.routes.ServeHTTP(w, r)
	}
}

func isToken(given, token string) bool {
	return subtle.ConstantTimeCompare([]byte(given), []byte(token)) == 1
}

func (s *shownFolder) admits(r *http.Request, cookieName string) bool {
	if isToken(r.Header.Get("Authorization"), "Bearer "+s.token) {
		return true
	}
	// A browser sends the cookie for a page on any other port of this machine too.
	cookie, err := r.Cookie(cookieName)
	return err == nil && isToken(cookie.Value, s.token) && r.Header.Get("Sec-Fetch-Site") != "same-site"
}

func sendJSON(w http.ResponseWriter, value any, err error) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "private, no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	if err != nil {
		problem, known := errors.AsType[*api.Problem](err)
		if !known {
			problem = api.Problemf(http.StatusInternalServerError, "%s", api.Sentence(err.Error()))
		}
		problem.Title, value = http.StatusText(problem.Status), problem
		w.Header().Set("Content-Type", "application/problem+json")
		w.WriteHeader(problem.Status)
	}
	_ = json.NewEncoder(w).Encode(value) // It fails only when the client has gone.
}

func (s *shownFolder) instance(*native.Folder, *http.Request) (any, error) {
	return api.Instance{Worker: true, Owner: true, Folder: true, PublicHosts: []string{}, Plan: settings.NoPlan}, nil
}

func (s *shownFolder) list(folder *native.Folder, r *http.Request) (any, error) {
	status, err := s.status(folder, r)
	return map[string]any{"channels": []any{status}}, err
}

func (s *shownFolder) status(folder *native.Folder, _ *http.Request) (any, error) {
	current := folder.Snapshot
	channel, err := current.Channel(folder)
	if err != nil {
		return nil, err
	}
	status := api.Status{
		ID: s.id, URL: current.URL, Title: current.Title, Abstract: channel.Abstract, State: api.Ready,
		Schedule: fmt.Sprintf("It is updated when you run channelbar update %s.", s.dir), TimeZone: "UTC",
		Snapshot: current.ID, CrawledAt: current.CrawledAt, Entries: current.Entries, Bytes: current.Bytes,
	}
	for _, logo := range channel.Logos {
		status.Logos = append(status.Logos, api.Logo{Style: logo.Style, URL: logo.URL, Copy: replay.Copy(s.id).EntryPath(logo.URL, "")})
	}
	return status, nil
}

// manifest has the paths at which the files are served, in place of those in the folder.
func (s *shownFolder) manifest(folder *native.Folder, _ *http.Request) (any, error) {
	manifest, err := folder.Snapshot.Manifest(folder)
	if err != nil {
		return nil, err
	}
	manifest.ID = s.id
	for i, entry := range manifest.Entries {
		manifest.Entries[i].Copy = replay.Copy(s.id).EntryPath(entry.URL, entry.Type)
	}
	return manifest, nil
}

func (s *shownFolder) search(folder *native.Folder, r *http.Request) (any, error) {
	limit, _ := strconv.Atoi(r.FormValue("limit"))
	limit = min(cmp.Or(max(limit, 0), search.DefaultLimit), copysearch.MaxLimit)
	results, err := s.index.search(r.Context(), folder, r.FormValue("q"), limit, replay.Copy(s.id).EntryPath)
	if errors.Is(err, search.ErrLongQuery) {
		err = api.Problemf(http.StatusBadRequest, "%s", api.Sentence(err.Error()))
	}
	for i := range results {
		results[i].Channel = s.id
	}
	return api.SearchResults{Results: results}, err
}
