package main

import (
	"context"
	"errors"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/lint"
)

func visit(context.Context, *loaded, *cdfcore.Document) (*lint.Live, error) {
	return nil, errors.New("--online needs the crawl, which this build lacks")
}
