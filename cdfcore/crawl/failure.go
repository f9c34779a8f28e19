package crawl

import (
	"fmt"
	"strings"
	"time"

	"github.com/channelbar/channelbar/cdfcore/snapshot"
)

// failure says why a file that the crawl must read cannot be had.
type failure struct {
	url    string
	reason snapshot.Reason
	// cause, if there is one, is more exact than the reason's sentence.
	cause string
	// wantsLogin says that a name and password could help.
	wantsLogin bool
}

func (f *failure) Error() string {
	cause := f.cause
	if cause == "" {
		cause = clause(f.reason)
	}
	return fmt.Sprintf("%s could not be fetched: %s", f.url, cause)
}

// Temporary is what source.Temporary asks.
func (f *failure) Temporary() bool { return f.reason.Temporary() }

// clause is a reason's sentence, fit to follow a colon.
func clause(reason snapshot.Reason) string {
	sentence := strings.TrimSuffix(reason.Sentence(), ".")
	return strings.ToLower(sentence[:1]) + sentence[1:]
}

func (all *sites) explain(url string, f *file) *failure {
	failed := &failure{url: url, reason: f.reason}
	switch s := all.of(url); {
	case f.reason == snapshot.ReasonTooLarge && f.detail != "":
		failed.cause = "it is larger than " + f.detail
	case f.reason == snapshot.ReasonTimeout && f.status == 0:
		failed.cause = fmt.Sprintf("the site sent nothing for %g seconds", all.Limits.FetchTimeout.Seconds())
	case f.reason == snapshot.ReasonUnauthorized:
		failed.cause, failed.wantsLogin = all.loginProblem(s, f.detail)
	case failed.Temporary() && all.askedToWait(s):
		failed.cause = "the site asks not to be fetched again before " + all.pauses[s.origin].Until.UTC().Format(time.RFC3339)
	case f.detail != "":
		failed.cause = fmt.Sprintf("%s (%s)", clause(f.reason), f.detail)
	case f.status != 0:
		failed.cause = fmt.Sprintf("%s (HTTP %d)", clause(f.reason), f.status)
	}
	return failed
}

// loginProblem explains a 401 that offered those schemes.
func (all *sites) loginProblem(s *site, schemes string) (cause string, wantsLogin bool) {
	switch {
	case schemes != "" && !strings.Contains(strings.ToLower(schemes), "basic"):
		return unsupportedLogin(schemes), false
	case s.origin != all.url.Origin():
		return "it wants a name and password, and those are sent only to " + all.url.Origin(), false
	case all.authorization != "":
		return "the site did not accept the name and password (HTTP 401)", true
	}
	return "the site wants a name and password (HTTP 401)", true
}

func unsupportedLogin(method string) string {
	return fmt.Sprintf("it asks for %s authentication, and only Basic is supported", method)
}

// challenges names the authentication schemes that an answer offers, and none of their parameters.
func challenges(header snapshot.Header) string {
	const longestName = 20
	var schemes []string
	for name, value := range header.All() {
		if name != "www-authenticate" {
			continue
		}
		for part := range strings.SplitSeq(value, ",") {
			scheme, _, _ := strings.Cut(strings.TrimSpace(part), " ")
			if scheme != "" && len(scheme) <= longestName && !strings.ContainsAny(scheme, `="`) {
				schemes = append(schemes, scheme)
			}
		}
	}
	return strings.Join(schemes, " or ")
}
