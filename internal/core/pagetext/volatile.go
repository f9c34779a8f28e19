package pagetext

import (
	"regexp"
	"strings"
	"sync"
)

// volatileParameter matches a parameter that is a time, a long random token, or named as a session, a nonce or a cache-buster.
var volatileParameter = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(?:` +
		`(?:[^=]*=)?(?:1\d{9}(?:\d{3}|\.\d+)?|0\.\d{8,}|[0-9a-f]{32,})` +
		`|(?:_|cb|rand|random|rnd|nocache|cachebust\w*|ver|tseed|tok|sectok|\w*(?:nonce|token|csrf|sess(?:ion)?_?id))=.*` +
		`|(?:v|t|ts|sid)=[0-9a-f.]*)$`)
})

// Volatile is a URL without the parameters that change from one request to the next.
func Volatile(ref string) string {
	if strings.HasPrefix(ref, "data:") {
		return ref
	}
	ref, fragment, hasFragment := strings.Cut(ref, "#")
	path, query, _ := strings.Cut(ref, "?")
	if i := strings.LastIndexByte(path, ';'); i >= 0 && volatileParameter().MatchString(path[i+1:]) {
		path = path[:i]
	}
	separator := "?"
	for parameter := range strings.SplitSeq(query, "&") {
		// What is called an id names the thing itself, however random it looks.
		if parameter != "" && (strings.HasPrefix(parameter, "id=") || !volatileParameter().MatchString(parameter)) {
			path, separator = path+separator+parameter, "&"
		}
	}
	if hasFragment {
		path += "#" + fragment
	}
	return path
}
