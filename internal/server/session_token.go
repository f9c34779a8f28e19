package server

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/internal/blob"
	"github.com/channelbar/channelbar/internal/settings"
)

// After mostGuesses wrong tokens, no token from that address is looked at until guessPause has passed. If the right
// one still got in, a guesser would only have to ignore the refusals.
const (
	mostGuesses = 10
	guessPause  = time.Minute
)

func (c *call) checkToken(token string) error {
	if c.settings.OwnerToken == "" {
		return c.errNotOwner()
	}
	// There is a byte for each wrong token.
	key, guesses := "guesses "+clientKey(c.r.RemoteAddr), 0
	if counted := c.env.Cache.Recall(key); counted != nil && !c.env.Forwarded {
		guesses = counted.Len()
	}
	if guesses >= mostGuesses {
		refusal := api.Problemf(http.StatusTooManyRequests, "Too many wrong tokens have come from your address. Try again in a minute.")
		refusal.RetryAfter = int(guessPause.Seconds())
		return refusal
	}
	// Digests are compared, so that the time taken does not tell the token's length either.
	given, wanted := sha256.Sum256([]byte(strings.TrimSpace(token))), sha256.Sum256([]byte(c.settings.OwnerToken))
	if subtle.ConstantTimeCompare(given[:], wanted[:]) == 1 {
		return nil
	}
	c.env.Cache.Remember(key, guessPause, make(blob.Bytes, guesses+1))
	return problem(http.StatusUnauthorized, "The token is wrong.")
}

func (c *call) errNotOwner() error {
	switch {
	case c.settings.WeakToken:
		return problem(http.StatusUnauthorized, "Nobody is the owner, because "+settings.ErrWeakToken.Error())
	case c.settings.OwnerToken == "":
		return problem(http.StatusUnauthorized, "This instance has no OWNER_TOKEN set, so nobody is its owner.")
	}
	return problem(http.StatusUnauthorized, "Only the owner may do this: sign in, or send the token as Authorization: Bearer.")
}
