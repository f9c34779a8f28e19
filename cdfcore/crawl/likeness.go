package crawl

import (
	"encoding/binary"
	"hash/fnv"
	"slices"
	"strings"

	"github.com/channelbar/channelbar/internal/core/pagetext"
)

// There are three ways in which two records can be alike without being the same. From the strictest:
// they look the same, their main text says the same, or they are one answer.

// looksSame reports whether a reader could not tell two records apart.
func looksSame(a, b *record) bool { return lookOf(a) == lookOf(b) }

type look struct {
	sum               uint64
	redirect, refresh string
}

func lookOf(r *record) look {
	l := look{sum: r.shortSum(), redirect: r.Redirect, refresh: r.Refresh}
	if r.Redirect != "" {
		l.redirect = pagetext.Volatile(r.Redirect)
	} else if r.text != nil {
		l.sum = r.text.fingerprint
	} else {
		l.sum ^= hashOf(r.ContentType)
	}
	return l
}

// saysSame reports whether two records have the same main text, images and links.
func saysSame(a, b *record) bool {
	return a.SHA256 == b.SHA256 || a.Redirect != "" || b.Redirect != "" || contentOf(a) == contentOf(b)
}

func contentOf(r *record) uint64 {
	if r.text != nil {
		return r.text.signature.Content
	}
	return r.shortSum()
}

func (r *record) shortSum() uint64 { return binary.BigEndian.Uint64(r.SHA256[:]) }

// answerID is equal for bodies that differ at most in naming their own path, the time or a request's
// id, and for redirects to one place. It is never zero.
type answerID uint64

const (
	emptyAnswer answerID = iota + 1
	challengeAnswer
)

func (t *table) answerOf(r *record) answerID {
	switch {
	case r.challenge:
		return challengeAnswer
	case r.isEmpty():
		return emptyAnswer
	case r.text == nil:
		return answerID(r.shortSum() | 1<<63)
	}
	id := 1<<32 | uint64(r.text.signature.Answer)
	// The stubs that a site leaves when it moves differ only in where they lead.
	if target, ok := r.refreshTarget(); ok {
		path, _, _ := strings.Cut(t.text(target), "?")
		id ^= hashOf(path) << 33
	}
	return answerID(id)
}

// noticeIn is the answer of a page that has lost most of its text, whatever heading or trail of its
// own it has left: the longest block that it did not have before. It is zero for any other page.
func noticeIn(old, now *record) answerID {
	const leastLost = 200
	if old == nil || old.text == nil || now.text == nil {
		return 0
	}
	before, after := &old.text.signature, &now.text.signature
	if after.Size > before.Size/2 || before.Size-after.Size < leastLost {
		return 0
	}
	for _, block := range after.Blocks {
		if block != 0 && !slices.Contains(before.Blocks[:], block) {
			return blockAnswer(block)
		}
	}
	return 0
}

func blockAnswer(block uint16) answerID { return 1<<16 | answerID(block) }

// redirectAnswer leaves out a query that the redirect has added, which is how a login is told where to return to.
func redirectAnswer(from, to string) answerID {
	_, had, _ := strings.Cut(from, "?")
	if path, query, _ := strings.Cut(to, "?"); query != had {
		to = path
	}
	return answerID(hashOf(to) | 1<<63)
}

func hashOf(text string) uint64 {
	sum := fnv.New64a()
	_, _ = sum.Write([]byte(text))
	return sum.Sum64()
}
