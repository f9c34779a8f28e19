package server

import (
	"crypto/hmac"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/base64"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const sessionLength = 30 * 24 * time.Hour

var (
	errWrongToken = problem(http.StatusUnauthorized, "The token is wrong.")
	errNoOwner    = problem(http.StatusUnauthorized, "This instance has no OWNER_TOKEN set, so nobody is its owner.")
)

// authenticate reports whether the caller is the owner. A wrong token is an error; a lapsed cookie makes a visitor.
func (c *call) authenticate() (bool, error) {
	// Another scheme is not meant for this program: a proxy in front may use it.
	if scheme, token, _ := strings.Cut(c.r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		err := c.checkToken(token)
		return err == nil, err
	}
	if !c.hasSession() {
		return false, nil
	}
	// SameSite does not keep out a sibling subdomain, or another port of this host.
	reads := c.r.Method == http.MethodGet || c.r.Method == http.MethodHead
	if !reads && c.r.Header.Get("Origin") != c.origin() {
		return false, problem(http.StatusForbidden, "A change made with the session cookie must come from this site's own pages, with a matching Origin header.")
	}
	return true, nil
}

// origin is the instance's, as the caller reached it.
func (c *call) origin() string { return c.r.URL.Scheme + "://" + c.r.Host }

func (c *call) checkToken(token string) error {
	if c.settings.OwnerToken == "" {
		return errNoOwner
	}
	// Digests are compared, so that the time taken does not tell the token's length either.
	given, wanted := sha256.Sum256([]byte(strings.TrimSpace(token))), sha256.Sum256([]byte(c.settings.OwnerToken))
	if subtle.ConstantTimeCompare(given[:], wanted[:]) != 1 {
		return errWrongToken
	}
	return nil
}

func (c *call) errNotOwner() error {
	if c.settings.OwnerToken == "" {
		return errNoOwner
	}
	return problem(http.StatusUnauthorized, "Only the owner may do this: sign in, or send the token as Authorization: Bearer.")
}

// sessionValue is an expiry and its signature by the token.
func (c *call) sessionValue(expiry int64) string {
	text := strconv.FormatInt(expiry, 10)
	mac := hmac.New(sha256.New, []byte(c.settings.OwnerToken))
	mac.Write([]byte("channelbar session 1 " + text))
	return text + "." + base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

func (c *call) hasSession() bool {
	if c.settings.OwnerToken == "" {
		return false
	}
	for _, cookie := range c.r.CookiesNamed(c.cookieName()) {
		text, _, _ := strings.Cut(cookie.Value, ".")
		expiry, _ := strconv.ParseInt(text, 10, 64)
		if expiry > c.env.Now().Unix() && hmac.Equal([]byte(cookie.Value), []byte(c.sessionValue(expiry))) {
			return true
		}
	}
	return false
}

// cookieName has the prefix that stops a sibling subdomain from setting it. That needs HTTPS, so dev goes without,
// and adds the port, which cookies ignore.
func (c *call) cookieName() string {
	if c.settings.Dev {
		return "channelbar-session-" + c.r.URL.Port()
	}
	return "__Host-channelbar-session"
}

func (c *call) setSession(value string, maxAge int) {
	c.setVisibility(false)
	http.SetCookie(c.w, &http.Cookie{
		Name: c.cookieName(), Value: value, Path: "/", MaxAge: maxAge,
		HttpOnly: true, SameSite: http.SameSiteStrictMode, Secure: !c.settings.Dev,
	})
	c.w.WriteHeader(http.StatusNoContent)
}

func signIn(c *call) error {
	var body struct {
		Token string `json:"token"`
	}
	if err := c.readJSON(&body); err != nil {
		return err
	}
	if err := c.checkToken(body.Token); err != nil {
		return err
	}
	c.setSession(c.sessionValue(c.env.Now().Add(sessionLength).Unix()), int(sessionLength.Seconds()))
	return nil
}

func signOut(c *call) error {
	c.setSession("", -1)
	return nil
}
