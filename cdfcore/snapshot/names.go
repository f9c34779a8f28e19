package snapshot

import "github.com/channelbar/channelbar/cdfcore/snapshot/manifest"

// The manifest's types, which are part of this package's vocabulary too.
type (
	// Manifest lists what a snapshot holds and what it leaves out.
	Manifest = manifest.Manifest
	// Totals sums up a snapshot and the update that made it.
	Totals = manifest.Totals
	// Entry is a stored URL.
	Entry = manifest.Entry
	// Skip is a URL that was left out.
	Skip = manifest.Skip
	// Role is what a URL is to the channel.
	Role = manifest.Role
	// State compares an entry with the snapshot before.
	State = manifest.State
	// Reason says why a URL is not in a snapshot, or why its entry is stale.
	Reason = manifest.Reason
)

// The roles, states and reasons.
const (
	RolePage  = manifest.RolePage
	RoleFrame = manifest.RoleFrame
	RoleAsset = manifest.RoleAsset
	RoleLogo  = manifest.RoleLogo

	StateNew       = manifest.StateNew
	StateChanged   = manifest.StateChanged
	StateUnchanged = manifest.StateUnchanged
	StateStale     = manifest.StateStale

	ReasonInvalidURL        = manifest.ReasonInvalidURL
	ReasonScheme            = manifest.ReasonScheme
	ReasonAddress           = manifest.ReasonAddress
	ReasonHostNotAllowed    = manifest.ReasonHostNotAllowed
	ReasonPrecache          = manifest.ReasonPrecache
	ReasonLevel             = manifest.ReasonLevel
	ReasonOffSite           = manifest.ReasonOffSite
	ReasonNofollow          = manifest.ReasonNofollow
	ReasonRobots            = manifest.ReasonRobots
	ReasonRobotsUnavailable = manifest.ReasonRobotsUnavailable
	ReasonNotFound          = manifest.ReasonNotFound
	ReasonUnauthorized      = manifest.ReasonUnauthorized
	ReasonHTTPError         = manifest.ReasonHTTPError
	ReasonServerError       = manifest.ReasonServerError
	ReasonRateLimited       = manifest.ReasonRateLimited
	ReasonNetwork           = manifest.ReasonNetwork
	ReasonTimeout           = manifest.ReasonTimeout
	ReasonUnresponsive      = manifest.ReasonUnresponsive
	ReasonTooLarge          = manifest.ReasonTooLarge
	ReasonRedirectLimit     = manifest.ReasonRedirectLimit
	ReasonNestingLimit      = manifest.ReasonNestingLimit
	ReasonScanLimit         = manifest.ReasonScanLimit
	ReasonURLLimit          = manifest.ReasonURLLimit
	ReasonSizeLimit         = manifest.ReasonSizeLimit
	ReasonDoubtful          = manifest.ReasonDoubtful
	ReasonOutOfScope        = manifest.ReasonOutOfScope
	ReasonExcluded          = manifest.ReasonExcluded
	ReasonTrap              = manifest.ReasonTrap
	ReasonPageLimit         = manifest.ReasonPageLimit
	ReasonNeedsScripts      = manifest.ReasonNeedsScripts
	ReasonRenderFailed      = manifest.ReasonRenderFailed
	ReasonCrossOrigin       = manifest.ReasonCrossOrigin
)

// Reasons maps every reason to a sentence about the URL.
var Reasons = manifest.Reasons

// ParseManifest decodes a manifest.
func ParseManifest(data []byte) (*Manifest, error) { return manifest.Parse(data) }
