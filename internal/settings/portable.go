package settings

import "slices"

// portable are the variables that hold no secret, and mean the same on Cloudflare and on a machine.
var portable = []string{
	"PUBLIC_HOSTS", "MAX_VISITOR_CHANNELS", "ALLOW_LOCAL_CHANNELS", "MIN_INTERVAL_MINUTES", "FETCH_TIMEOUT_SECONDS",
	"MAX_CDF_BYTES", "MAX_BODY_BYTES", "MAX_SCAN_BYTES", "MAX_CHANNEL_BYTES", "MAX_STORAGE_BYTES", "MAX_URLS",
	"MAX_LEVEL", "MAX_NESTING", "MAX_REDIRECTS", "MAIL_FROM", "MAIL_TO",
}

// IsPortable reports whether Portable gives a variable of that name.
func IsPortable(name string) bool { return slices.Contains(portable, name) }

// Portable gives the variables that are set and could be taken to another instance.
func (s *Settings) Portable() map[string]string {
	set := map[string]string{}
	for _, name := range portable {
		if value := s.Variable(name); value != "" {
			set[name] = value
		}
	}
	return set
}
