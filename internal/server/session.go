package server

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/crawl/address"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/channels/directory"
)

// sessionLength is how long a session lasts without being used.
const sessionLength = 30 * 24 * time.Hour

// authenticate reports whether the caller is the owner. A wrong token is an error; a lapsed cookie makes a visitor.
func (c *call) authenticate() (bool, error) {
	// Another scheme is not meant for this program: a proxy in front may use it.
	if scheme, token, _ := strings.Cut(c.r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		err := c.checkToken(token)
		return err == nil, err
	}
	id := c.sessionID()
	if id == "" {
		return false, nil
	}
	// The directory is asked every time, so that a sign-out counts everywhere at once.
	if open, err := askUseSession.Ask(c.env, directory.Partition, id); !open || err != nil {
		return false, err
	}
	// SameSite does not keep out a sibling subdomain, or another port of this host.
	reads := c.r.Method == http.MethodGet || c.r.Method == http.MethodHead
	if !reads && c.r.Header.Get("Origin") != c.origin() {
		return false, problem(http.StatusForbidden, "A change made with the session cookie must come from this site's own pages, with a matching Origin header.")
	}
	// Every page asks for this, and its answer to the owner is never stored.
	if c.r.URL.Path == "/instance.json" {
		c.setCookie(c.signed(id), sessionLength)
	}
	return true, nil
}

// origin is the instance's, as the caller reached it.
func (c *call) origin() string { return c.r.URL.Scheme + "://" + c.r.Host }

// signed is a session's cookie. The signature makes a new token end every session, and spares the directory a
// question about a cookie that was made up.
func (c *call) signed(id string) string {
	mac := hmac.New(sha256.New, []byte(c.settings.OwnerToken))
	mac.Write([]byte("channelbar session 2 " + id))
	return id + "." + base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

// sessionID is empty unless the request has a cookie that the present token signed.
func (c *call) sessionID() string {
	for _, cookie := range c.r.CookiesNamed(c.cookieName()) {
		id, _, _ := strings.Cut(cookie.Value, ".")
		if c.settings.OwnerToken != "" && hmac.Equal([]byte(cookie.Value), []byte(c.signed(id))) {
			return id
		}
	}
	return ""
}

func (c *call) overTLS() bool { return c.r.URL.Scheme == "https" }

// cookieName has the prefix that stops a sibling subdomain from setting it. That needs HTTPS, so on loopback it goes
// without, and adds the port, which cookies ignore.
func (c *call) cookieName() string {
	if c.overTLS() {
		return "__Host-channelbar-session"
	}
	return "channelbar-session-" + c.r.URL.Port()
}

func (c *call) setCookie(value string, keep time.Duration) {
	c.setVisibility(false)
	cookie := http.Cookie{
		Name: c.cookieName(), Value: value, Path: "/", MaxAge: int(keep.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteStrictMode, Secure: c.overTLS(),
	}
	c.w.Header().Set("Set-Cookie", cookie.String())
}

func signIn(c *call) error {
	if own, _ := weburl.Parse(c.origin()); !c.overTLS() && !address.IsLoopback(own) {
		return problem(http.StatusForbidden, "Signing in needs TLS, since over plain HTTP anybody on the network could read the token. "+
			"Open this instance at its https address: for channelbar serve, that takes a proxy with HTTPS in front, and PUBLIC_URL.")
	}
	if from := c.r.Header.Get("Origin"); from != "" && from != c.origin() {
		return api.Problemf(http.StatusForbidden, "This instance goes by another address. Sign in at %s/signin.html, or change its PUBLIC_URL.", c.origin())
	}
	var body struct {
		Token string `json:"token"`
	}
	if err := c.readJSON(&body); err != nil {
		return err
	}
	if err := c.checkToken(body.Token); err != nil {
		return err
	}
	// A browser that signs in again keeps its session, so that one sign-out ends all that it has.
	id := c.sessionID()
	if id == "" || !c.owner {
		id = rand.Text()
	}
	if _, err := askOpenSession.Ask(c.env, directory.Partition, id); err != nil {
		return err
	}
	c.setCookie(c.signed(id), sessionLength)
	c.w.WriteHeader(http.StatusNoContent)
	return nil
}

func signOut(c *call) error {
	if id := c.sessionID(); id != "" {
		if _, err := askCloseSession.Ask(c.env, directory.Partition, id); err != nil {
			return err
		}
	}
	c.setCookie("", -time.Second)
	c.w.WriteHeader(http.StatusNoContent)
	return nil
}
