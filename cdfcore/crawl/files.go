package crawl

import (
	"bytes"
	"slices"

	"github.com/channelbar/channelbar/cdfcore/crawl/internal/robots"
	"github.com/channelbar/channelbar/cdfcore/internal/wire"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/weburl"
)

// files are the answers that the crawl reads itself, and so keeps whole: the channel file, what
// its reader asks for, and each site's robots.txt.
type files struct {
	known  map[fileKey]*file
	wanted map[fileKey]bool
	// sourceBytes and robotsBytes count the two sorts, each of which has a limit.
	sourceBytes, robotsBytes int
}

// maxRobotsBytes bounds the rules that an update holds, for all sites together.
const maxRobotsBytes = 8 << 20

type fileKind uint8

const (
	// fileSubscribed is the subscription's own URL. Somebody asked for that very file, so, as in a
	// feed reader, robots.txt has no say in it.
	fileSubscribed fileKind = iota
	fileFurther
	fileRobots
)

type fileKey struct {
	url    string
	robots bool
	// round counts earlier visits in one chain of redirects: a site may send a visitor off for a
	// cookie and back again.
	round int
}

// file is one answer. A robots.txt is cut down to the rules that apply.
type file struct {
	status   int
	header   snapshot.Header
	body     []byte
	redirect string
	// reason is why there is no answer, and detail the host's words on it.
	reason snapshot.Reason
	detail string
}

type fileRequest struct {
	key      fileKey
	maxBytes int
	retries  int8
}

func (f *files) keep(key fileKey, answer *file) {
	delete(f.wanted, key)
	f.known[key] = answer
	if key.robots {
		f.robotsBytes += len(answer.body)
	} else {
		f.sourceBytes += len(answer.body)
	}
}

// file follows redirects to an answer and its URL. Both results are nil while one is being fetched.
func (u *update) file(url string, kind fileKind) (*file, string, *failure) {
	var chain []string
	for {
		s := u.siteOf(url)
		reason := s.refusal(kind != fileRobots)
		if reason == "" && kind == fileFurther {
			var ready bool
			if reason, ready = u.robotsVerdict(s, url); !ready {
				return nil, "", nil
			}
		}
		if reason == "" && len(chain) > u.Limits.MaxRedirects {
			reason = snapshot.ReasonRedirectLimit
		}
		if reason != "" {
			return nil, "", &failure{url: url, reason: reason}
		}
		key := fileKey{url: url, robots: kind == fileRobots}
		if slices.Contains(chain, url) {
			key.round = 1
		}
		switch f := u.answerFor(s, key, kind); {
		case f == nil:
			return nil, "", nil
		case f.reason != "":
			return nil, "", u.explain(url, f)
		case f.redirect == "":
			return f, url, nil
		default:
			chain, url = append(chain, url), f.redirect
		}
	}
}

func (u *update) answerFor(s *site, key fileKey, kind fileKind) *file {
	switch f := u.files.known[key]; {
	case f != nil || u.files.wanted[key]:
		return f
	case u.closed(s):
		return &file{reason: snapshot.ReasonRateLimited}
	}
	request := fileRequest{key: key, maxBytes: u.Limits.MaxSource}
	if kind == fileFurther {
		request.maxBytes = max(u.Limits.MaxSource, u.Limits.MaxBody)
	}
	u.files.wanted[key] = true
	s.files = append(s.files, request)
	u.activate(s)
	return nil
}

func (u *update) receiveFile(request *request, result *Result) {
	key := request.file.key
	f := &file{status: result.Status, header: keptHeaders(result.Header), detail: result.Detail}
	if key.robots {
		f.header = withValidators("", result.Header)
	}
	switch target, reason := classify(request, result); {
	case reason == snapshot.ReasonUnauthorized:
		f.reason, f.detail = reason, challenges(result.Header)
	case reason == snapshot.ReasonTooLarge:
		f.reason, f.detail = reason, "the limit of "+byteSize(request.fetch.MaxBytes)
	case reason != "":
		f.reason = reason
	case result.Status == statusNotModified:
		f = u.archive.files[key].revalidated(result.Header)
	case !target.IsZero():
		f.redirect, f.header = bare(target).String(), f.header.With("location", target.String())
	case key.robots && u.files.robotsBytes > maxRobotsBytes:
		f.reason, f.detail = snapshot.ReasonTooLarge, "what is left of the "+byteSize(maxRobotsBytes)+" for all sites' rules"
	case key.robots:
		f.body = []byte(robots.Parse(string(result.Body[:min(len(result.Body), robots.MaxSize+1)]), Agent).String())
	case u.files.sourceBytes+len(result.Body) > u.Limits.MaxSources:
		f.reason, f.detail = snapshot.ReasonTooLarge, "what is left of the "+byteSize(u.Limits.MaxSources)+" that a channel's sources may come to"
	default:
		f.body = bytes.Clone(result.Body)
	}
	u.files.keep(key, f)
	u.logFile(key, f)
}

func (f *file) validators() (etag, lastModified string) {
	if f == nil || f.reason != "" || f.redirect != "" {
		return "", ""
	}
	return validatorsIn(f.header, "", "")
}

// revalidated is the file after a 304, which may bring new validators.
func (f *file) revalidated(header snapshot.Header) *file {
	changed := *f
	if changed.header = withValidators(f.header, header); changed.header == withValidators(f.header, "") {
		return f
	}
	return &changed
}

// filesToKeep are those that the next update can ask for conditionally, including the robots.txt
// of a site that had nothing due.
func (u *update) filesToKeep() map[fileKey]*file {
	kept := map[fileKey]*file{}
	for key, f := range u.archive.files {
		if origin, _, _ := splitURL(key.url); key.robots && u.sites[origin] != nil && u.files.known[key] == nil {
			kept[key] = f
		}
	}
	for key, f := range u.files.known {
		if etag, lastModified := f.validators(); etag != "" || lastModified != "" {
			kept[key] = f
		}
	}
	return kept
}

func (k fileKey) encode(w *wire.Writer) {
	w.Text(k.url)
	w.Bool(k.robots)
	w.Int(k.round)
}

func decodeFileKey(in *wire.Reader) fileKey {
	key := fileKey{url: in.Text(), robots: in.Bool(), round: in.Int()}
	if !weburl.IsWeb(key.url) {
		in.Fail()
	}
	return key
}

func (f *file) encode(w *wire.Writer) {
	w.Int(f.status)
	w.Bytes(f.body)
	for _, text := range [...]string{string(f.header), f.redirect, string(f.reason), f.detail} {
		w.Text(text)
	}
}

func decodeFile(in *wire.Reader) *file {
	return &file{
		status: in.Int(), body: bytes.Clone(in.Bytes()), header: snapshot.Header(in.Text()),
		redirect: in.Text(), reason: snapshot.Reason(in.Text()), detail: in.Text(),
	}
}
