package manifest

// Reason says why a URL is not in a snapshot, or why its entry is stale.
type Reason string

// The closed set of reasons.
const (
	ReasonInvalidURL        Reason = "invalid-url"
	ReasonScheme            Reason = "scheme"
	ReasonAddress           Reason = "address"
	ReasonHostNotAllowed    Reason = "host-not-allowed"
	ReasonPrecache          Reason = "precache"
	ReasonLevel             Reason = "level"
	ReasonOffSite           Reason = "off-site"
	ReasonNofollow          Reason = "nofollow"
	ReasonRobots            Reason = "robots"
	ReasonRobotsUnavailable Reason = "robots-unavailable"
	ReasonNotFound          Reason = "not-found"
	ReasonUnauthorized      Reason = "unauthorized"
	ReasonHTTPError         Reason = "http-error"
	ReasonServerError       Reason = "server-error"
	ReasonRateLimited       Reason = "rate-limited"
	ReasonNetwork           Reason = "network"
	ReasonTimeout           Reason = "timeout"
	ReasonUnresponsive      Reason = "unresponsive"
	ReasonTooLarge          Reason = "too-large"
	ReasonRedirectLimit     Reason = "redirect-limit"
	ReasonNestingLimit      Reason = "nesting-limit"
	ReasonScanLimit         Reason = "scan-limit"
	ReasonURLLimit          Reason = "url-limit"
	ReasonSizeLimit         Reason = "size-limit"
	ReasonDoubtful          Reason = "doubtful"
	ReasonOutOfScope        Reason = "out-of-scope"
	ReasonExcluded          Reason = "excluded"
	ReasonTrap              Reason = "trap"
	ReasonPageLimit         Reason = "page-limit"
	ReasonNeedsScripts      Reason = "needs-scripts"
	ReasonRenderFailed      Reason = "render-failed"
	ReasonCrossOrigin       Reason = "cross-origin"
)

// Reasons maps every reason to a sentence about the URL.
var Reasons = map[Reason]string{
	ReasonInvalidURL:        "It is not a valid URL, or is too long.",
	ReasonScheme:            "Only http and https addresses are copied.",
	ReasonAddress:           "It is on a private or local address.",
	ReasonHostNotAllowed:    "It is a page on a host that this instance does not carry for visitors.",
	ReasonPrecache:          `The channel lists it with PRECACHE="NO".`,
	ReasonLevel:             "It is more links away than the channel's LEVEL reaches.",
	ReasonOffSite:           "It is on another host than the page that the channel lists.",
	ReasonNofollow:          "The page that links to it asks robots not to follow its links.",
	ReasonRobots:            "The site's robots.txt forbids it.",
	ReasonRobotsUnavailable: "The site's robots.txt could not be read, so nothing there may be fetched.",
	ReasonNotFound:          "The site says that it does not exist.",
	ReasonUnauthorized:      "The site wants a name and password for it.",
	ReasonHTTPError:         "The site refused it.",
	ReasonServerError:       "The site answered with a server error.",
	ReasonRateLimited:       "The site asked the crawler to come back later.",
	ReasonNetwork:           "The site could not be reached, or its answer broke off.",
	ReasonTimeout:           "The site took too long to send it.",
	ReasonUnresponsive:      "The site had stopped answering, so it was left for a later update.",
	ReasonTooLarge:          "It is larger than the limit for one file.",
	ReasonRedirectLimit:     "It redirects too many times, or in a circle.",
	ReasonNestingLimit:      "It is nested too deep in frames or style sheets.",
	ReasonScanLimit:         "It is stored, but is too large to be searched for links.",
	ReasonURLLimit:          "The channel had reached its limit of URLs.",
	ReasonSizeLimit:         "The channel had reached its size limit.",
	ReasonDoubtful:          "The site's answer looked like a notice or a challenge, and not like the page.",
	ReasonOutOfScope:        "It is outside the part of the site that is copied.",
	ReasonExcluded:          "The copy's include and exclude patterns leave it out.",
	ReasonTrap:              "It is one of an endless run of addresses, such as a calendar's.",
	ReasonPageLimit:         "The copy had reached the most pages that a site gets unasked.",
	ReasonNeedsScripts:      "It is stored, but is nearly empty without its scripts, which were not run.",
	ReasonRenderFailed:      "Its scripts did not finish drawing it.",
	ReasonCrossOrigin:       "The site does not let a page in a browser read it.",
}

// Sentence explains the reason.
func (r Reason) Sentence() string { return Reasons[r] }

// Gone reports whether the site has taken the URL down.
func (r Reason) Gone() bool { return r == ReasonNotFound || r == ReasonRobots }

// Temporary reports whether asking again soon may succeed.
func (r Reason) Temporary() bool {
	switch r {
	case ReasonRobotsUnavailable, ReasonServerError, ReasonRateLimited, ReasonNetwork, ReasonTimeout, ReasonUnresponsive,
		ReasonDoubtful:
		return true
	}
	return false
}

// Incomplete reports whether the reason leaves out something that the channel asked for and that
// may exist: a failure or a limit, as opposed to a rule.
func (r Reason) Incomplete() bool {
	switch r {
	case ReasonUnauthorized, ReasonTooLarge, ReasonNestingLimit, ReasonScanLimit, ReasonURLLimit, ReasonSizeLimit,
		ReasonPageLimit, ReasonNeedsScripts, ReasonRenderFailed, ReasonCrossOrigin:
		return true
	}
	return r.Temporary()
}
