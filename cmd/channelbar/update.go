package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/channelbar/channelbar/native"
)

type updateCommand struct {
	Dirs []string `arg:"" name:"dir" help:"Folders that channelbar crawl made."`
	Due  bool     `help:"Update only those whose schedule calls for it, and print nothing of the others."`
	crawlFlags
}

// Run goes on past a folder that fails.
func (c *updateCommand) Run(ctx context.Context, out *bufio.Writer) (result error) {
	go paceCollector()
	for _, dir := range c.Dirs {
		err := c.update(ctx, out, dir)
		if flushed := out.Flush(); flushed != nil || ctx.Err() != nil {
			return errors.Join(err, flushed)
		}
		if err == nil || errors.Is(err, native.ErrNotDue) {
			continue
		}
		if !strings.HasPrefix(err.Error(), dir+":") && !strings.HasPrefix(err.Error(), dir+" ") {
			err = fmt.Errorf("%s: %w", dir, err)
		}
		complain(err)
		result = couldNotRun
	}
	return result
}

func (c *updateCommand) update(ctx context.Context, out *bufio.Writer, dir string) (err error) {
	job := crawlJob{dir: dir, flags: &c.crawlFlags}
	if job.url, job.options, err = native.Remembered(dir); errors.Is(err, native.ErrNoCopy) {
		return errors.New("it is not a folder that channelbar crawl made")
	} else if err != nil {
		return err
	}
	job.onlyIfDue = c.Due
	return job.run(ctx, out)
}
