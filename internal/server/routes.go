// Package server is the worker's HTTP interface. Each file registers its routes with handle. The same handlers
// serve the front worker and the objects: a request that belongs in an object is passed on as it came.
package server

import (
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"runtime/debug"
	"strconv"
	"strings"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/internal/channels/directory"
	"github.com/channelbar/channelbar/internal/host"
	"github.com/channelbar/channelbar/internal/settings"
)

// route says who may call a handler, where it runs, and which rate limit counts a visitor's calls.
// If its pattern has {id}, the caller's right to see that channel is checked before it runs.
type route struct {
	who   audience
	where host.Place
	cost  host.Limiter
	serve func(*call) error
}

type audience int

const (
	anyone audience = iota
	ownerOnly
	// objectsOnly routes are how objects talk. The front worker neither serves nor passes them on.
	objectsOnly
)

const (
	inFront     = host.Front
	inChannel   = host.Channel
	inDirectory = host.Directory
	inWorkshop  = host.Workshop
)

const (
	// costRead is for what comes from KV, costWork for what needs an object or real CPU time, and costWrite for
	// what stores something, fetches from an origin or tries a token.
	costRead  host.Limiter = "READ_LIMIT"
	costWork  host.Limiter = "WORK_LIMIT"
	costWrite host.Limiter = "WRITE_LIMIT"
)

// workshops is how many objects share the heavy work that belongs to no channel.
const workshops = 4

var (
	mux = http.NewServeMux()
	// registered lets tests hold every route to the access rules.
	registered = map[string]route{}
)

// handle registers a route under a pattern of http.ServeMux.
func handle(pattern string, rt route) {
	registered[pattern] = rt
	mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		c := w.(*answer).call
		c.r, c.id, c.routed = r, r.PathValue("id"), true
		c.fail(rt.run(c))
	})
}

// New gives the handler for these variables.
func New(variables map[string]string) host.Handler {
	config, configErr := settings.Read(variables)
	return func(w host.ResponseWriter, r *http.Request, h host.Host) {
		c := &call{r: r, host: h, settings: config, place: h.Place()}
		c.w = &answer{ResponseWriter: w, call: c}
		defer c.recoverPanic()
		w.Header().Set("X-Content-Type-Options", "nosniff")
		c.setVisibility(r.Header.Get("Authorization") == "" && r.Header.Get("Cookie") == "")
		if configErr != nil {
			c.fail(problem(http.StatusInternalServerError, "A setting is wrong: "+strings.ReplaceAll(configErr.Error(), "\n", "; ")+"."))
			return
		}
		// The mux would redirect a path with "//", which a copied URL may have. RequestURI keeps it.
		r.URL = &url.URL{Scheme: r.URL.Scheme, Host: r.URL.Host, Path: cleanPath(r.URL.Path), RawQuery: r.URL.RawQuery}
		if r.Method == http.MethodOptions {
			allowCrossOrigin(w)
			return
		}
		mux.ServeHTTP(c.w, r)
		if !c.routed {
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

func (rt route) run(c *call) error {
	if rt.who == objectsOnly {
		if c.place != rt.where {
			return errNoRoute
		}
		return rt.serve(c)
	}
	var err error
	if c.owner, err = c.authenticate(); err != nil {
		return errors.Join(c.limit(costWrite), err)
	}
	if err := c.limit(rt.cost); err != nil {
		return err
	}
	if rt.who == ownerOnly && !c.owner {
		return c.errNotOwner()
	}
	if strings.Contains(c.r.Pattern, "{id}") {
		if err := c.use(c.id); err != nil {
			return err
		}
	} else {
		c.setVisibility(!c.owner)
	}
	if rt.where != inFront && rt.where != "" && c.inFront() {
		return c.moveTo(rt.where)
	}
	return rt.serve(c)
}

// limit counts a visitor's request once, in the front worker.
func (c *call) limit(cost host.Limiter) error {
	if c.owner || !c.inFront() || cost == costRead && c.settings.Dev || c.host.Allow(cost, clientKey(c.r.RemoteAddr)) {
		return nil
	}
	wait := 60
	if cost == costRead {
		wait = 10
	}
	refusal := api.Problemf(http.StatusTooManyRequests, "Too many requests have come from your address. Try again in %d seconds.", wait)
	refusal.RetryAfter = wait
	return refusal
}

// clientKey counts a whole IPv6 network as one client, since each has more addresses than any limit.
func clientKey(remote string) string {
	if addr, err := netip.ParseAddr(remote); err == nil && addr.Unmap().Is6() {
		return netip.PrefixFrom(addr, 64).Masked().String()
	}
	return remote
}

// moveToObject has this same request answered in an object, which has the CPU time for it.
func (c *call) moveToObject() error {
	if c.id != "" {
		return c.moveTo(inChannel)
	}
	return c.moveTo(inWorkshop)
}

func (c *call) moveTo(place host.Place) error {
	switch place {
	case inChannel:
		c.host.Forward(host.Object{Place: inChannel, Name: c.id})
	case inDirectory:
		c.host.Forward(directory.Object)
	default:
		c.host.Forward(host.Object{Place: inWorkshop, Name: strconv.Itoa(rand.IntN(workshops))})
	}
	return nil
}

func (c *call) recoverPanic() {
	switch cause := recover(); cause {
	case nil:
	case http.ErrAbortHandler:
		panic(cause)
	default:
		log.Printf("panic: %v\n%s", cause, debug.Stack())
		c.fail(fmt.Errorf("%v", cause))
	}
}
