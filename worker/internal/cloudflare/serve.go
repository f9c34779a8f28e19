//go:build js && wasm

// Package cloudflare is the platform on workerd: syumai/workers for requests and answers, and worker/entry for the
// rest. The library's own adapters for fetch and KV are not used, because they pass every body through wasm and, in an
// instance that is kept, leak with every call.
//
// A call that does I/O blocks its goroutine, and only that request's own JavaScript ever resumes it. That is what lets
// one Go instance serve every request of an isolate: a timer, a contended lock or a further goroutine would run one
// request's code in the context of another.
package cloudflare

import (
	"context"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"strings"
	"syscall/js"
	"time"

	"github.com/syumai/workers"

	"github.com/channelbar/channelbar/internal/blob"
	"github.com/channelbar/channelbar/internal/platform"
)

// isolate is what the front worker and all the objects beside it share.
type isolate struct {
	binding     js.Value
	application platform.Application
	objects     map[int]*object
	uploads     *budget
	// heavyWork has no pool, and so admits one posted file at a time, until its answer has been sent.
	heavyWork *budget
}

// tasks is at the top level because exported functions can reach nothing else.
var tasks = map[int32]*task{}

// Serve never returns. It calls configure before the first request, and whenever the worker's variables change.
func Serve(configure func(variables map[string]string) platform.Application) {
	paceCollector(struct{}{})
	i := &isolate{
		binding: js.Global().Get("context").Get("binding"),
		objects: map[int]*object{}, uploads: newBudget(uploadPool), heavyWork: newBudget(0),
	}
	i.binding.Set("configure", js.FuncOf(func(_ js.Value, args []js.Value) any {
		i.application = configure(readVariables(args[0]))
		return nil
	}))
	workers.ServeNonBlock(i)
	workers.Ready()
	select {}
}

// wake and abandon only make a waiting goroutine runnable. The entry then resumes the scheduler, which runs it.

//go:wasmexport wake
func wake(id int32, result float64) { //nolint:unused // the entry calls it
	tasks[id].resumed <- result
}

//go:wasmexport abandon
func abandon(id int32) { //nolint:unused // the entry calls it
	if t := tasks[id]; t != nil {
		close(t.resumed)
	}
}

// readVariables takes [name, value] pairs.
func readVariables(pairs js.Value) map[string]string {
	variables := map[string]string{}
	for i := range pairs.Length() {
		variables[pairs.Index(i).Index(0).String()] = pairs.Index(i).Index(1).String()
	}
	return variables
}

func (i *isolate) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	t := &task{id: int32(i.binding.Get("task").Int()), isolate: i, resumed: make(chan float64, 1)}
	tasks[t.id] = t
	answer := &responseWriter{ResponseWriter: w, upload: upload{task: t}, header: make(http.Header, 16), headOnly: r.Method == http.MethodHead}
	failed := true
	defer func() {
		if cause := recover(); cause != nil && cause != http.ErrAbortHandler { //nolint:errorlint // a panic's value is not wrapped
			js.Global().Get("console").Call("error", fmt.Sprint(cause))
		}
		if failed && !answer.streaming {
			w.WriteHeader(http.StatusInternalServerError)
		}
		answer.sendHead()
		i.heavyWork.release(t)
		delete(tasks, t.id)
		finish(t.id, failed)
	}()

	env := t.env()
	if inside := t.enterObject(); inside != nil {
		defer inside.leave()
		env.Partition, env.Forwarded, env.ShortOfTime = inside, true, false
	}
	t.complete(r)
	answer.declared, answer.heavy = int(r.ContentLength), env.Inside(platform.Compute)
	i.dispatch(answer, r, env)
	failed = answer.end() != nil
}

func (t *task) env() *platform.Env {
	return &platform.Env{
		Context: context.Background(), Now: func() time.Time { return time.Now().UTC() },
		Blobs: kv{t}, Cache: kv{t}, Fetcher: fetcher{t}, Partitions: objects{t},
		Mailer: bindings{t}, Limiter: bindings{t}, Site: bindings{t}, MemoryUsage: bindings{t}.memoryUsage,
		ShortOfTime: true,
	}
}

// complete gives the request what the entry kept from syumai/workers.
func (t *task) complete(r *http.Request) {
	r.Header = headerOf(requestHeaders(t.id).bytes(t))
	r.Host, r.RemoteAddr, r.Body = r.URL.Host, r.Header.Get("Cf-Connecting-Ip"), http.NoBody
	r.ContentLength, _ = strconv.ParseInt(r.Header.Get("Content-Length"), 10, 64)
	// The entry escaped the path once more, so Path holds it as it was sent.
	r.RequestURI = r.URL.Path
	if r.URL.RawQuery != "" || r.URL.ForceQuery {
		r.RequestURI += "?" + r.URL.RawQuery
	}
}

func (i *isolate) dispatch(answer *responseWriter, r *http.Request, env *platform.Env) {
	message, isMessage := strings.CutPrefix(r.URL.Path, messagePrefix)
	switch {
	case env.Partition != nil && r.URL.Path == alarmPath:
		interrupted, _ := strconv.Atoi(r.URL.RawQuery)
		i.application.Alarm(env, interrupted)
	case env.Partition != nil && isMessage:
		body, err := answer.RequestBody(math.MaxInt32)
		if err != nil {
			panic(err)
		}
		_, _ = answer.Write(i.application.Receive(env, message, blob.Take(body))) // The answer's end reports it.
	default:
		i.application.Serve(answer, r, env)
	}
}
