package settings

import (
	"errors"
	"slices"
	"strings"
)

// ErrWeakToken is why a token that could be guessed makes nobody the owner.
var ErrWeakToken = errors.New("OWNER_TOKEN is too easy to guess: it needs at least 16 characters that do not repeat a pattern. " +
	"`openssl rand -hex 32` makes a good one")

// CheckToken gives ErrWeakToken or nil.
func CheckToken(token string) error {
	const leastLength, leastDistinct = 16, 6
	if len(token) < leastLength {
		return ErrWeakToken
	}
	for period := 1; period < leastLength && period <= len(token)/2; period++ {
		if strings.HasPrefix(token, token[period:]) {
			return ErrWeakToken
		}
	}
	if len(slices.Compact(slices.Sorted(slices.Values([]byte(token))))) < leastDistinct {
		return ErrWeakToken
	}
	return nil
}
