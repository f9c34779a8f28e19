package serve

import (
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/klauspost/compress/gzhttp"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/internal/platform"
	"github.com/channelbar/channelbar/internal/site"
)

// handler stands where Cloudflare stands before the worker: it settles who is asking, and serves the pages.
type handler struct {
	host    *host
	origins origins
	// isRoute tells the application's paths from the pages'.
	isRoute func(path string) bool
}

func (h handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/healthz" {
		h.serveHealth(w)
		return
	}
	client := h.origins.client(r)
	if log := h.host.log; log.Enabled(r.Context(), slog.LevelDebug) {
		defer func(path string, began time.Time) {
			log.Debug("request", "method", r.Method, "path", path, "client", client, "took", time.Since(began))
		}(r.URL.Path, time.Now())
	}
	switch {
	case !h.origins.isOwn(r):
		http.Error(w, fmt.Sprintf("This instance does not go by the name %q. If it should, its owner sets PUBLIC_URL.", r.Host), http.StatusMisdirectedRequest)
	case h.host.site == nil && (!h.isRoute(r.URL.Path) || r.URL.Path == "/subscribe.html"):
		http.Error(w, api.Sentence(site.ErrNoPages.Error()), http.StatusNotFound)
	case !h.isRoute(r.URL.Path):
		h.host.site.ServeHTTP(patientWriter{w}, r)
	default:
		routed, address := *r, *r.URL
		if !strings.HasPrefix(r.RequestURI, "/") {
			routed.RequestURI = address.RequestURI()
		}
		address.Scheme, address.Host = "http", r.Host
		if public := h.origins.public; public != nil {
			address.Scheme, address.Host = public.Scheme, public.Host
		}
		routed.URL, routed.Host, routed.RemoteAddr = &address, address.Host, client.String()
		// Within one machine, compressing takes longer than sending.
		if client.IsLoopback() && h.origins.public == nil {
			h.host.serveRequest(w, &routed)
		} else {
			gzhttp.GzipHandler(http.HandlerFunc(h.host.serveRequest)).ServeHTTP(w, &routed)
		}
	}
}

// serveHealth answers under any name, since a supervisor may know only an address.
func (h handler) serveHealth(w http.ResponseWriter) {
	w.Header().Set("Cache-Control", "no-store")
	if _, err := h.host.folder.Rows.Get(platform.Name{}, ""); err != nil {
		h.host.log.Error("rows could not be read", "error", err)
		http.Error(w, "The database cannot be read.", http.StatusServiceUnavailable)
		return
	}
	_, _ = io.WriteString(w, "ok\n")
}
