package testsite

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

var firstModified = time.Date(2026, time.March, 1, 12, 0, 0, 0, time.UTC)

type file struct {
	body                        []byte
	contentType, etag, modified string
	// packed is the body as gzip, if that is offered. A lasting file may be cached for a year.
	packed  []byte
	lasting bool
}

func newFile(contentType string, body []byte) *file {
	etag := fmt.Sprintf(`"%x-%x"`, len(body), crc32.ChecksumIEEE(body))
	return &file{body: body, contentType: contentType, etag: etag, modified: firstModified.Format(http.TimeFormat)}
}

// Stats count requests since the last reset. Those under /_site/ are left out.
type Stats struct {
	Requests int `json:"requests"`
	// Bodies counts the answers of 200, and Bytes their size.
	Bodies int `json:"bodies"`
	Bytes  int `json:"bytes"`
	// Distinct counts the different files that were sent whole.
	Distinct    int `json:"distinct"`
	NotModified int `json:"notModified"`
	// NotFound includes robots.txt, which no site has.
	NotFound    int `json:"notFound"`
	MaxInFlight int `json:"maxInFlight"`
}

// Site is an http.Handler. Besides its files it answers, for tests in other languages:
//
//	GET  /_site/stats          Stats
//	GET  /_site/paths          Paths
//	POST /_site/reset          Reset
//	POST /_site/change?pages=  Change
//	POST /_site/latency?ms=    SetLatency
type Site struct {
	pages []string
	// folder is nil for a generated site.
	folder *FolderOptions

	mutex    sync.Mutex
	files    map[string]*file
	latency  time.Duration
	changes  int
	stats    Stats
	served   map[string]bool
	inFlight int
	// All answers share one line, which is busy until lineFree.
	megabits float64
	lineFree time.Time
}

// Paths lists every file, the channel included, unescaped and with its query.
func (s *Site) Paths() []string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Sorted(maps.Keys(s.files))
}

// Pages lists the content pages, of which the channel has the first as its items.
func (s *Site) Pages() []string { return s.pages }

// Body is a file's present content, or nil.
func (s *Site) Body(path string) []byte {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if found := s.files[path]; found != nil {
		return found.body
	}
	return nil
}

// Change edits the first few pages, differently each time, and returns their paths.
func (s *Site) Change(pages int) []string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.changes++
	paths := s.pages[:min(pages, len(s.pages))]
	for _, path := range paths {
		old := s.files[path]
		edited := newFile(old.contentType, fmt.Appendf(slices.Clone(old.body), "<p>Change %d", s.changes))
		edited.modified = firstModified.Add(time.Duration(s.changes) * time.Hour).Format(http.TimeFormat)
		s.files[path] = edited
	}
	return paths
}

// SetLatency delays each answer from now on.
func (s *Site) SetLatency(latency time.Duration) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.latency = latency
}

// SetLine limits all answers together to so many megabits a second.
func (s *Site) SetLine(megabits float64) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.megabits = megabits
}

// send lets answers take turns on the line, a piece at a time.
func (s *Site) send(w http.ResponseWriter, body []byte) {
	const piece, headerBytes = 16 << 10, 300
	for extra := headerBytes; extra > 0 || len(body) > 0; extra = 0 {
		s.mutex.Lock()
		size := len(body)
		if now := time.Now(); s.megabits > 0 {
			size = min(size, piece)
			s.lineFree = now.Add(max(0, s.lineFree.Sub(now)) + time.Duration(float64(size+extra)*8000/s.megabits))
		}
		sent := s.lineFree
		s.mutex.Unlock()
		time.Sleep(time.Until(sent))
		_, _ = w.Write(body[:size])
		body = body[size:]
	}
}

// Stats reports on the requests so far.
func (s *Site) Stats() Stats {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.stats
}

// Reset starts counting again, and returns the counts that it drops.
func (s *Site) Reset() Stats {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	stats := s.stats
	s.stats = Stats{}
	clear(s.served)
	return stats
}

func (s *Site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if command, ok := strings.CutPrefix(r.URL.Path, "/_site/"); ok {
		s.control(w, r, command)
		return
	}
	found, status, latency := s.begin(r)
	time.Sleep(latency)
	s.mutex.Lock()
	s.inFlight--
	s.mutex.Unlock()
	if found == nil {
		http.NotFound(w, r)
		return
	}
	header := w.Header()
	header["Content-Type"] = []string{found.contentType}
	body := found.body
	if status == http.StatusNotModified {
		body = nil
	} else if found.packed != nil && strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
		body, header["Content-Encoding"] = found.packed, []string{"gzip"}
	}
	if found.lasting {
		header["Cache-Control"] = []string{"max-age=31536000"}
	}
	header["Content-Length"] = []string{strconv.Itoa(len(body))}
	header["Etag"] = []string{found.etag}
	header["Last-Modified"] = []string{found.modified}
	w.WriteHeader(status)
	s.send(w, body)
}

func (s *Site) begin(r *http.Request) (found *file, status int, latency time.Duration) {
	path := r.URL.Path
	if r.URL.RawQuery != "" {
		path += "?" + r.URL.RawQuery
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.folder != nil {
		path = s.inFolder(r.URL.Path)
	}
	s.inFlight++
	s.stats.Requests++
	s.stats.MaxInFlight = max(s.stats.MaxInFlight, s.inFlight)
	found = s.files[path]
	etag := r.Header.Get("If-None-Match")
	switch {
	case found == nil:
		s.stats.NotFound++
		return nil, http.StatusNotFound, s.latency
	case etag == found.etag, etag == "" && r.Header.Get("If-Modified-Since") == found.modified:
		s.stats.NotModified++
		return found, http.StatusNotModified, s.latency
	case r.Method == http.MethodGet:
		s.served[path] = true
		s.stats.Bodies++
		s.stats.Bytes += len(found.body)
		s.stats.Distinct = len(s.served)
	}
	return found, http.StatusOK, s.latency
}

func (s *Site) control(w http.ResponseWriter, r *http.Request, command string) {
	var answer any
	switch r.Method + " " + command {
	case "GET stats":
		answer = s.Stats()
	case "GET paths":
		answer = s.Paths()
	case "POST reset":
		answer = s.Reset()
	case "POST change":
		pages, _ := strconv.Atoi(r.FormValue("pages"))
		answer = s.Change(max(1, pages))
	case "POST latency":
		milliseconds, _ := strconv.Atoi(r.FormValue("ms"))
		s.SetLatency(time.Duration(milliseconds) * time.Millisecond)
	default:
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(answer)
}
