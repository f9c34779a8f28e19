package crawl

import (
	"bytes"
	"maps"
	"slices"

	"github.com/channelbar/channelbar/cdfcore/crawl/source"
	"github.com/channelbar/channelbar/cdfcore/internal/wire"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/core/pagetext"
	"github.com/channelbar/channelbar/internal/core/robots"
	"github.com/channelbar/channelbar/internal/core/words"
)

// files are the answers that the crawl reads itself, and so keeps whole: the channel file, what
// its reader asks for, and each site's robots.txt.
type files struct {
	*env
	sites *sites
	queue *queue
	log   *eventLog

	// previous are the last update's, and known this one's.
	previous, known map[fileKey]*file
	wanted          map[fileKey]bool
	// sourceBytes and robotsBytes count the two sorts, each of which has a limit.
	sourceBytes, robotsBytes int
}

// largeFile is the size from which it matters how often, and how long, a file is in memory.
const largeFile = 1 << 20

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
	accept   string
	maxBytes int
	retries  int8
}

func (f *files) keep(key fileKey, answer *file) {
	delete(f.wanted, key)
	if f.known[key] = answer; answer.reason == "" && answer != f.previous[key] {
		delete(f.previous, key)
	}
	if key.robots {
		f.robotsBytes += len(answer.body)
	} else {
		f.sourceBytes += len(answer.body)
	}
}

// get follows redirects to an answer and its URL. Both results are nil while one is being fetched.
func (f *files) get(url string, kind fileKind) (*file, string, *failure) {
	var chain []string
	for {
		s := f.sites.of(url)
		reason := s.refusal(kind != fileRobots)
		if reason == "" && kind == fileFurther {
			var ready bool
			if reason, ready = f.robotsVerdict(s, url); !ready {
				return nil, "", nil
			}
		}
		if reason == "" && len(chain) > f.Limits.MaxRedirects {
			reason = snapshot.ReasonRedirectLimit
		}
		if reason != "" {
			return nil, "", &failure{url: url, reason: reason}
		}
		key := fileKey{url: url, robots: kind == fileRobots}
		if slices.Contains(chain, url) {
			key.round = 1
		}
		switch answer := f.answerFor(s, key, kind); {
		case answer == nil:
			return nil, "", nil
		case answer.reason != "":
			return nil, "", f.sites.explain(url, answer)
		case answer.redirect == "":
			return answer, url, nil
		default:
			chain, url = append(chain, url), answer.redirect
		}
	}
}

func (f *files) answerFor(s *site, key fileKey, kind fileKind) *file {
	switch answer := f.known[key]; {
	case answer != nil || f.wanted[key]:
		return answer
	case f.sites.closed(s):
		return &file{reason: snapshot.ReasonRateLimited}
	}
	request := fileRequest{key: key, accept: acceptAny, maxBytes: f.Limits.MaxSource}
	switch {
	case kind == fileFurther:
		request.accept, request.maxBytes = source.Accept, max(f.Limits.MaxSource, f.Limits.MaxBody)
	case kind == fileSubscribed && (!f.past.AcceptsAny || f.Subscription.As != ""):
		request.accept = f.sourceRequest().Accept()
	}
	f.wanted[key] = true
	f.queue.addFile(s, request)
	return nil
}

// giveUp answers for the files that wait at a site which wants no more requests.
func (f *files) giveUp(s *site) {
	for _, waiting := range s.files {
		f.keep(waiting.key, &file{reason: snapshot.ReasonRateLimited})
	}
	s.files = nil
}

func (f *files) receive(request *request, result *Result) {
	key := request.file.key
	answer := &file{status: result.Status, header: keptHeaders(result.Header), detail: result.Detail}
	if key.robots {
		answer.header = withValidators("", result.Header)
	}
	switch target, reason := classify(request, result); {
	case reason == snapshot.ReasonUnauthorized:
		answer.reason, answer.detail = reason, challenges(result.Header)
	case reason == snapshot.ReasonTooLarge:
		answer.reason, answer.detail = reason, "the limit of "+words.Size(request.fetch.MaxBytes)
	case reason != "":
		answer.reason = reason
	case result.Status == statusNotModified:
		answer = f.previous[key].revalidated(result.Header)
	case !target.IsZero():
		answer.redirect, answer.header = bare(target).String(), answer.header.With("location", target.String())
	case key.robots && f.robotsBytes > maxRobotsBytes:
		answer.reason, answer.detail = snapshot.ReasonTooLarge, "what is left of the "+words.Size(maxRobotsBytes)+" for all sites' rules"
	case key.robots:
		answer.body = []byte(robots.Parse(string(result.Body[:min(len(result.Body), robots.MaxSize+1)]), Agent).String())
	case isChallenge(result.Header):
		answer.reason = snapshot.ReasonDoubtful
	case f.sourceBytes+len(result.Body) > f.Limits.MaxSources:
		answer.reason, answer.detail = snapshot.ReasonTooLarge, "what is left of the "+words.Size(f.Limits.MaxSources)+" that a channel's sources may come to"
	case result.Given:
		answer.body = result.Body
	default:
		answer.body = bytes.Clone(result.Body)
	}
	f.log.file(key, answer, answer == f.previous[key])
	f.keep(key, answer)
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

// dropLarge lets go of the large sources that the next update has no use for, once they have been read.
func (f *files) dropLarge() {
	maps.DeleteFunc(f.known, func(_ fileKey, answer *file) bool {
		etag, lastModified := answer.validators()
		return len(answer.body) >= largeFile && etag == "" && lastModified == "" && !pagetext.IsHTML(answer.header.Get("content-type"))
	})
}

// worthKeeping are the files that the next update can ask for conditionally, including the
// robots.txt of a site that had nothing due.
func (f *files) worthKeeping() map[fileKey]*file {
	kept := map[fileKey]*file{}
	for key, answer := range f.previous {
		if key.robots && f.sites.byOrigin[originOf(key.url)] != nil && f.known[key] == nil {
			kept[key] = answer
		}
	}
	for key, answer := range f.known {
		if etag, lastModified := answer.validators(); etag != "" || lastModified != "" {
			kept[key] = answer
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

// encode leaves it to addBody to put the body after what w has by then.
func (f *file) encode(w *wire.Writer, addBody func([]byte)) {
	w.Int(f.status)
	w.Int(len(f.body))
	addBody(f.body)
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
