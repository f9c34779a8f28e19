package render

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/css"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

var (
	//go:embed watch.js
	watchScript string
	//go:embed capture.js
	captureScript string
)

const (
	// A page is drawn when nothing has happened for quiet. After a request that came late it gets
	// lateQuiet, as a script may still be compiling.
	quiet     = 30 * time.Millisecond
	lateQuiet = 100 * time.Millisecond
	// maxPageTime includes the time that a slow site takes to answer.
	maxPageTime = 10 * time.Minute
)

// tab draws one page after another, so that they share the scripts and styles that it has loaded.
type tab struct {
	ctx   context.Context
	close context.CancelFunc
	// visit is nil between pages, when every request is refused.
	visit   atomic.Pointer[visit]
	frame   cdp.FrameID
	lastURL string
}

func openTab(browser context.Context) (*tab, error) {
	t := new(tab)
	t.ctx, t.close = chromedp.NewContext(browser, chromedp.WithRuntimeDisabled(), chromedp.WithListener(t.listen))
	defer time.AfterFunc(startTime, t.close).Stop()
	err := errors.Join(
		call(t.ctx, fetch.Enable, fetch.EnableParams{}),
		call(t.ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: watchScript + captureScript}),
		// Nothing reads what these report.
		call(t.ctx, network.Disable, cdp.Empty{}), call(t.ctx, css.Disable, cdp.Empty{}),
		call(t.ctx, dom.Disable, cdp.Empty{}), call(t.ctx, log.Disable, cdp.Empty{}),
	)
	if err != nil {
		t.close()
		return nil, err
	}
	t.frame = cdp.FrameID(chromedp.FromContext(t.ctx).Target.TargetID)
	return t, nil
}

func call[P, R any](ctx context.Context, command cdp.Command[P, R], params P) error {
	_, err := chromedp.Call(ctx, command, params)
	return err
}

func (t *tab) listen(event any) {
	switch event := event.(type) {
	case *fetch.EventRequestPaused:
		v := t.visit.Load()
		if v == nil {
			go t.reply(event.RequestID, nil)
			return
		}
		isPage := event.ResourceType == network.ResourceTypeDocument && event.FrameID == t.frame
		v.pending.Add(1)
		go func() {
			t.reply(event.RequestID, v.answer(event, isPage))
			v.answered.Add(1)
			v.pending.Add(-1)
		}()
	case *inspector.EventTargetCrashed:
		if v := t.visit.Load(); v != nil {
			v.end(errors.New("the page crashed"))
		}
	}
}

// reply drops its errors, which only say that the page has gone on without the answer.
func (t *tab) reply(id fetch.RequestID, answer *fetch.FulfillRequestParams) {
	if answer == nil {
		// A navigation that is aborted leaves the page in place.
		_ = call(t.ctx, fetch.FailRequest, fetch.FailRequestParams{RequestID: id, ErrorReason: network.ErrorReasonAborted})
		return
	}
	answer.RequestID = id
	_ = call(t.ctx, fetch.FulfillRequest, *answer)
}

func (t *tab) draw(crawling context.Context, v *visit) (markup string, err error) {
	ctx, end := context.WithCancelCause(t.ctx)
	defer end(nil)
	defer context.AfterFunc(crawling, func() { end(crawling.Err()) })()
	v.ctx, v.end = crawling, end
	go v.cutOffInTime(ctx)
	if t.lastURL == v.address.WithoutFragment().String() {
		// Another fragment of the same URL would not be loaded afresh.
		err = call(ctx, page.Navigate, page.NavigateParams{URL: "about:blank"})
	}
	t.lastURL = v.address.WithoutFragment().String()
	t.visit.Store(v)
	defer t.visit.Store(nil)
	if err == nil {
		markup, err = drawIn(ctx, v)
	}
	if cause := context.Cause(ctx); errors.Is(cause, errLeft) {
		return v.movedPage(), nil
	} else if cause != nil {
		return "", cause
	}
	return markup, err
}

func drawIn(ctx context.Context, v *visit) (string, error) {
	if opened, err := chromedp.Call(ctx, page.Navigate, page.NavigateParams{URL: v.address.String()}); err != nil {
		return "", err
	} else if opened.ErrorText != "" {
		return "", errors.New(opened.ErrorText)
	}
	if _, err := evaluate[bool](ctx, "__channelbar.loaded()"); err != nil {
		return "", err
	}
	for span := quiet; ; span = lateQuiet {
		before := v.answered.Load()
		if _, err := evaluate[bool](ctx, fmt.Sprintf("__channelbar.settle(%d)", span.Milliseconds())); err != nil {
			return "", err
		}
		if v.pending.Load() == 0 && v.answered.Load() == before {
			break
		}
	}
	options, _ := json.Marshal(map[string]any{"url": v.url.String(), "routeParameter": routeParameter, "maxLength": v.maxLength})
	drawn, err := evaluate[struct {
		Loaded []string `json:"loaded"`
		Markup string   `json:"markup"`
	}](ctx, fmt.Sprintf(`({loaded: performance.getEntriesByType("resource").map((entry) => entry.name), markup: __channelbar.capture(%s).toWellFormed()})`, options))
	v.reuse(drawn.Loaded)
	return drawn.Markup, err
}

func evaluate[T any](ctx context.Context, expression string) (T, error) {
	return chromedp.Run(ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
}
