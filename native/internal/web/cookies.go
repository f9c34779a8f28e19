package web

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/channelbar/channelbar/cdfcore/crawl/address"
	"github.com/channelbar/channelbar/cdfcore/weburl"
)

// Cookies are one site's, from a cookies.txt, longest path first.
type Cookies []cookie

type cookie struct {
	pair, path string
	secure     bool
}

// ReadCookies picks a site's cookies out of a file in Netscape's format, as browser extensions, curl
// and wget write it. No error repeats any of the file.
func ReadCookies(file []byte, site weburl.URL, now time.Time) (Cookies, error) {
	text, _, _ := transform.String(unicode.BOMOverride(transform.Nop), string(file))
	var cookies Cookies
	expired := 0
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n") {
		line = strings.TrimPrefix(strings.Trim(line, " "), "#HttpOnly_")
		if strings.TrimSpace(line) == "" || line[0] == '#' {
			continue
		}
		fields, expires, ok := cookieFields(line)
		switch {
		case !ok:
			return nil, fmt.Errorf("line %d is not a cookie in Netscape's format, which has seven fields with tabs between them", i+1)
		case !coversHost(fields[0], strings.EqualFold(fields[1], "true"), site):
		case expires > 0 && expires < float64(now.Unix()):
			expired++
		default:
			pair := strings.TrimPrefix(fields[5]+"="+fields[6], "=")
			cookies = append(cookies, cookie{pair: pair, path: fields[2], secure: strings.EqualFold(fields[3], "true")})
		}
	}
	if len(cookies) == 0 && expired > 0 {
		return nil, fmt.Errorf("its cookies for %s have expired; sign in and export them again", site.Hostname())
	} else if len(cookies) == 0 {
		return nil, fmt.Errorf("it has no cookie for %s", site.Hostname())
	}
	slices.SortStableFunc(cookies, func(a, b cookie) int { return len(b.path) - len(a.path) })
	return cookies, nil
}

// cookieFields are the domain, whether its subdomains count, the path, whether HTTPS is needed, the
// time of expiry, the name and the value.
func cookieFields(line string) (fields []string, expires float64, ok bool) {
	if fields = strings.Split(line, "\t"); len(fields) == 1 {
		// Pasting turns tabs into spaces.
		fields = strings.Fields(line)
	}
	if len(fields) < 6 {
		return nil, 0, false
	}
	fields = append(fields[:6:6], strings.Join(fields[6:], " "))
	for i := range fields {
		fields[i] = strings.TrimSpace(fields[i])
	}
	expires, err := strconv.ParseFloat(fields[4], 64)
	return fields, expires, (err == nil || fields[4] == "") && httpguts.ValidHeaderFieldValue(fields[5]+fields[6])
}

func coversHost(domain string, subdomains bool, site weburl.URL) bool {
	domain, dotted := strings.CutPrefix(strings.ToLower(domain), ".")
	host := site.Hostname()
	// wget writes the port.
	return domain == host || domain == site.Host() || (subdomains || dotted) && strings.HasSuffix(host, "."+domain)
}

func (c Cookies) pairsFor(target weburl.URL) (pairs []string) {
	for _, cookie := range c {
		under := strings.HasPrefix(target.Path()+"/", strings.TrimSuffix(cookie.path, "/")+"/")
		if under && (!cookie.secure || target.Scheme() == "https" || address.IsLoopback(target)) {
			pairs = append(pairs, cookie.pair)
		}
	}
	return pairs
}
