package driver

import (
	"errors"
	"io"

	"github.com/channelbar/channelbar/cdfcore/crawl"
)

// The ways in which a download fails that are not simply the network's.
var (
	ErrTimeout   = errors.New("the site took too long")
	ErrTooLarge  = errors.New("the body is too large")
	ErrBlocked   = errors.New("it is on a private or local address")
	ErrCancelled = errors.New("the request was interrupted")
	// ErrUnreadable says that a browser would not show the answer to another origin.
	ErrUnreadable = errors.New("the site does not let other sites read it")
	// ErrNoRoom says that the host may make no more requests in this run.
	ErrNoRoom = errors.New("no more requests are allowed")
	// ErrClosed says that the connection ended before any answer, as when a server closes one that was being kept.
	ErrClosed = errors.New("the connection failed")
)

func failureOf(err error) (failure crawl.Failure, detail string) {
	switch {
	case errors.Is(err, ErrCancelled), errors.Is(err, ErrNoRoom):
		return crawl.Cancelled, ""
	case errors.Is(err, ErrTimeout):
		return crawl.Timeout, ""
	case errors.Is(err, ErrTooLarge):
		return crawl.TooLarge, ""
	case errors.Is(err, ErrUnreadable):
		return crawl.Unreadable, ""
	case errors.Is(err, ErrBlocked):
		return crawl.Blocked, ""
	}
	return crawl.Network, Cause(err)
}

// Cause is the last few words of a chain such as "dial tcp ...: connect: connection refused".
func Cause(err error) string {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return "the answer broke off"
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err.Error()
}
