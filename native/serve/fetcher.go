package serve

import (
	"time"

	"github.com/channelbar/channelbar/cdfcore/crawl"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/blob"
	"github.com/channelbar/channelbar/internal/driver"
	"github.com/channelbar/channelbar/internal/platform"
	"github.com/channelbar/channelbar/native/internal/jobs"
	"github.com/channelbar/channelbar/native/internal/render"
	"github.com/channelbar/channelbar/native/internal/web"
)

const (
	// longestTurn keeps an update whose site answers faster than it can follow from shutting out its channel's requests.
	longestTurn = 50 * time.Millisecond
	// longestWait lets an update whose site has stalled come to its checkpoint.
	longestWait = time.Second
)

// fetcher implements platform.Fetcher.
type fetcher struct{ work *work }

func (f fetcher) Open(config crawl.Config) platform.Jobs {
	folder := f.work.host.folder
	site, _ := weburl.Parse(config.Subscription.URL) // one that does not parse unlocks nothing
	client := web.NewClient(web.Options{
		Guard: config.Policy.For(site), Site: site, Stall: config.Limits.FetchTimeout,
		SpoolFrom: config.Limits.MaxScan, SpoolDir: folder.Scratch(),
	})
	opened := &turnJobs{client: client, work: f.work, turnBegan: time.Now()}
	var asked jobs.Fetcher = client
	if config.Draws {
		opened.renderer = render.Open(config, client, folder.Values)
		asked = opened.renderer
	}
	opened.Jobs = jobs.New(f.work.ctx, asked, folder.Values)
	return opened
}

// turnJobs are jobs that keep to a partition's turns.
type turnJobs struct {
	*jobs.Jobs
	client    *web.Client
	renderer  *render.Renderer
	work      *work
	turnBegan time.Time
}

func (j *turnJobs) Download(id int, fetch crawl.Fetch) {
	j.work.commit()
	j.Jobs.Download(id, fetch)
}

func (j *turnJobs) Put(id int, key string, value blob.Blob) {
	j.work.commit()
	j.Jobs.Put(id, key, value)
}

func (j *turnJobs) Delete(id int, key string) {
	j.work.commit()
	j.Jobs.Delete(id, key)
}

func (j *turnJobs) Ended() (driver.Outcome, bool) {
	if j.turnIsOver() {
		return driver.Outcome{}, false
	}
	return j.Jobs.Ended()
}

func (j *turnJobs) turnIsOver() bool { return time.Since(j.turnBegan) > longestTurn }

func (j *turnJobs) Wait(longest time.Duration) {
	if j.turnIsOver() {
		longest = 0
	} else if longest == driver.Forever || longest > longestWait {
		longest = longestWait
	}
	j.work.sleep(longest, j.Ready())
	j.turnBegan = time.Now()
}

func (j *turnJobs) Close() {
	j.Jobs.Close()
	if j.renderer != nil {
		if err := j.renderer.Trouble(); err != nil {
			j.work.host.log.Warn("pages could not be drawn", "error", err)
		}
		j.renderer.Close()
	}
	j.client.Close()
}
