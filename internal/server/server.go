// Package server is the application: the routes of an instance, who may call them, and what partitions say to each
// other. It runs on any platform.
package server

import (
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/search"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/internal/channels"
	"github.com/channelbar/channelbar/internal/core/hitlog"
	"github.com/channelbar/channelbar/internal/platform"
	"github.com/channelbar/channelbar/internal/settings"
)

// Server is one instance's platform.Application. It is safe for concurrent use.
type Server struct {
	settings *settings.Settings
	service  *channels.Service
	mux      *http.ServeMux
	messages map[string]receiver
	// broken, if set, is the answer to everything.
	broken error

	// These hold what is costly to decode or copy, under keys that are never used for a second value.
	heads      *lru.Cache[string, *snapshot.Head]
	shards     *lru.Cache[string, []byte]
	indexes    *lru.Cache[string, *search.Index]
	logFilters *lru.Cache[string, hitlog.Filter]
}

// New makes the server for those settings.
func New(config *settings.Settings) *Server {
	s := &Server{
		settings: config, service: channels.NewService(config), mux: http.NewServeMux(), messages: messages(),
		heads: newLRU[*snapshot.Head](64), shards: newLRU[[]byte](8), indexes: newLRU[*search.Index](4), logFilters: newLRU[hitlog.Filter](8),
	}
	for _, rt := range routes() {
		s.mux.HandleFunc(rt.pattern, func(w http.ResponseWriter, r *http.Request) {
			c := w.(*answer).call
			c.r, c.id, c.routed = r, r.PathValue("id"), true
			c.fail(rt.run(c))
		})
	}
	return s
}

// FromVariables is New for a platform that cannot refuse to start: with a wrong setting, every answer names it.
func FromVariables(variables map[string]string) *Server {
	config, err := settings.Read(variables)
	if err != nil {
		return &Server{broken: problem(http.StatusInternalServerError, "A setting is wrong: "+strings.ReplaceAll(err.Error(), "\n", "; ")+".")}
	}
	return New(config)
}

func newLRU[Value any](size int) *lru.Cache[string, Value] {
	cache, _ := lru.New[string, Value](size) // It refuses only a size below one.
	return cache
}

// Serves reports whether a path is the server's. The rest are static files, as in wrangler.toml.
func Serves(path string) bool {
	return path == "/instance.json" || path == subscribePagePath ||
		slices.ContainsFunc([]string{"/api/", "/copy/", "/log/"}, func(folder string) bool { return strings.HasPrefix(path, folder) })
}

// Serve implements platform.Application.
func (s *Server) Serve(x platform.Exchange, r *http.Request, env *platform.Env) {
	c := &call{Server: s, r: r, env: env}
	c.w = &answer{Exchange: x, call: c}
	defer recoverInto(c.fail)
	x.Header().Set("X-Content-Type-Options", "nosniff")
	c.setVisibility(r.Header.Get("Authorization") == "" && r.Header.Get("Cookie") == "")
	// The mux would redirect a path with "//", which a copied URL may have. RequestURI keeps it.
	r.URL = &url.URL{Scheme: r.URL.Scheme, Host: r.URL.Host, Path: cleanPath(r.URL.Path), RawQuery: r.URL.RawQuery}
	switch {
	case s.broken != nil:
		c.fail(s.broken)
	case r.Method == http.MethodOptions:
		allowCrossOrigin(x)
	default:
		if s.mux.ServeHTTP(c.w, r); !c.routed {
			c.fail(unrouted(c))
		}
	}
}

func cleanPath(raw string) string {
	clean := path.Clean("/" + raw)
	if strings.HasSuffix(raw, "/") && clean != "/" {
		clean += "/"
	}
	return clean
}

var errNoRoute = problem(http.StatusNotFound, "There is nothing at this address.")

// unrouted words the refusal that the mux has begun.
func unrouted(c *call) error {
	c.w.Header().Del("Location")
	if allowed := c.w.Header().Get("Allow"); allowed != "" {
		return api.Problemf(http.StatusMethodNotAllowed, "This address takes %s, not %s.", allowed, c.r.Method)
	}
	return errNoRoute
}

// allowCrossOrigin answers a preflight. It allows no credentials, so another site's page is always a visitor.
func allowCrossOrigin(w http.ResponseWriter) {
	w.Header().Set("Access-Control-Allow-Methods", "GET, HEAD, POST, PUT")
	w.Header().Set("Access-Control-Allow-Headers", "*")
	w.Header().Set("Access-Control-Max-Age", "86400")
	w.WriteHeader(http.StatusNoContent)
}
