package serve

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/channelbar/channelbar/internal/blob"
	"github.com/channelbar/channelbar/internal/platform"
	"github.com/channelbar/channelbar/internal/platform/contract"
	"github.com/channelbar/channelbar/native/serve/internal/data"
)

// startHost runs an application on a data folder, until stop is called or the test ends.
func startHost(t *testing.T, dir string, app platform.Application) (h *host, stop func()) {
	t.Helper()
	folder, err := data.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	h = &host{ctx: ctx, app: app, folder: folder, log: slog.New(slog.DiscardHandler)}
	if err := h.start(); err != nil {
		t.Fatal(err)
	}
	stop = sync.OnceFunc(func() {
		cancel()
		h.alarms.wait()
		_ = folder.Close()
	})
	t.Cleanup(stop)
	return h, stop
}

func TestContract(t *testing.T) {
	h, _ := startHost(t, t.TempDir(), contract.Application{})
	answer := httptest.NewRecorder()
	h.serveRequest(answer, httptest.NewRequest(http.MethodGet, contract.Path, nil))
	for line := range strings.SplitSeq(strings.TrimSpace(answer.Body.String()), "\n") {
		if !strings.HasSuffix(line, contract.Passed) {
			t.Errorf("%q", line)
		}
	}
}

// funcs is an application made of functions.
type funcs struct {
	platform.Application
	serve func(platform.Exchange, *platform.Env)
	alarm func(*platform.Env)
}

func (f funcs) Serve(x platform.Exchange, _ *http.Request, env *platform.Env) { f.serve(x, env) }
func (f funcs) Alarm(env *platform.Env, _ int)                                { f.alarm(env) }

var channel = platform.Name{Kind: platform.Channel, ID: "a"}

func TestAnAlarmThatAShutdownCutsShortRingsAfterTheRestart(t *testing.T) {
	dir, rang := t.TempDir(), make(chan struct{})
	app := funcs{alarm: func(env *platform.Env) {
		rang <- struct{}{}
		env.Partition.Wait(time.Hour)
	}}
	h, stop := startHost(t, dir, app)
	if err := h.do(h.ctx, func(w *work) { w.Enter(channel).SetAlarm(time.Now()) }); err != nil {
		t.Fatal(err)
	}
	<-rang
	stop()
	startHost(t, dir, app)
	<-rang
}

func TestAPanicLeavesNothingOfItsTurn(t *testing.T) {
	h, _ := startHost(t, t.TempDir(), nil)
	failure := h.do(h.ctx, func(w *work) {
		p := w.Enter(channel)
		p.Put("earlier", blob.Bytes("kept"))
		p.Wait(0)
		p.Put("later", blob.Bytes("dropped"))
		p.SetState("ahead of the rows")
		panic("fault")
	})
	_ = h.do(h.ctx, func(w *work) {
		if p := w.Enter(channel); failure == nil || strings.Join(p.Keys(""), " ") != "earlier" || p.State() != nil {
			t.Error(failure, p.Keys(""), p.State())
		}
	})
}

func TestStalledUploadsDelayNobody(t *testing.T) {
	h, _ := startHost(t, t.TempDir(), funcs{serve: func(x platform.Exchange, env *platform.Env) {
		env.Enter(channel)
		if body, err := x.RequestBody(largeBodiesBytes); err == nil {
			_ = x.WriteBlob(body)
		}
	}})
	post := func(body io.Reader) int {
		answer := httptest.NewRecorder()
		h.serveRequest(answer, httptest.NewRequest(http.MethodPost, "/", body))
		return answer.Body.Len()
	}
	var uploads sync.WaitGroup
	defer uploads.Wait()
	for range 2 {
		body, sender := io.Pipe()
		defer sender.CloseWithError(io.ErrUnexpectedEOF)
		uploads.Go(func() { post(body) })
		_, _ = sender.Write(make([]byte, largeBodiesBytes-1))
	}
	if got := post(strings.NewReader(strings.Repeat("x", 1<<20))); got != 1<<20 {
		t.Errorf("%d bytes came back", got)
	}
}
