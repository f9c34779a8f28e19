package ui

import (
	"encoding/json"
	"errors"
	"fmt"
	"syscall/js"
	"time"
)

// ErrUnreachable is all that a browser says of a request that failed or that CORS forbade.
var ErrUnreachable = errors.New("the server could not be reached, or does not let other sites read it (CORS)")

// Request is what Fetch sends. It stands in for net/http, which would add over a megabyte.
type Request struct {
	// Method is GET when empty.
	Method string
	// URL may be relative to the page.
	URL     string
	Headers map[string]string
	Body    []byte
	// MaxBytes limits the answer's body; 0 sets no limit.
	MaxBytes int
	// Anonymous leaves out the cookies, to be answered as any visitor would.
	Anonymous bool
	// Timeout is 30 seconds when 0.
	Timeout time.Duration
}

// Response is a whole answer.
type Response struct {
	Status int
	// URL is the address after redirects.
	URL  string
	Body []byte

	headers js.Value
}

// Header is a header's value, or "".
func (r *Response) Header(name string) string {
	if value := r.headers.Call("get", name); value.Truthy() {
		return value.String()
	}
	return ""
}

// Err is nil for a 2xx answer. Otherwise it is the sentence of a problem+json body, or the status.
func (r *Response) Err() error {
	if r.Status/100 == 2 {
		return nil
	}
	var problem struct{ Detail string }
	if json.Unmarshal(r.Body, &problem) == nil && problem.Detail != "" {
		return errors.New(problem.Detail)
	}
	return fmt.Errorf("the server answered with status %d", r.Status)
}

// Fetch makes a request, past the browser's cache unless the server confirms it. It blocks, like
// Await. Any status is an answer: see Response.Err.
func Fetch(request Request) (*Response, error) {
	if request.Timeout == 0 {
		request.Timeout = 30 * time.Second
	}
	signal := js.Global().Get("AbortSignal").Call("timeout", request.Timeout.Milliseconds())
	headers := map[string]any{}
	for name, value := range request.Headers {
		headers[name] = value
	}
	options := map[string]any{"headers": headers, "signal": signal, "cache": "no-cache"}
	if request.Anonymous {
		options["credentials"] = "omit"
	}
	if request.Method != "" {
		options["method"] = request.Method
	}
	if request.Body != nil {
		options["body"] = JSBytes(request.Body)
	}
	var body []byte
	answer, err := Await(js.Global().Call("fetch", request.URL, options))
	if err != nil {
		err = ErrUnreachable
	} else {
		body, err = readBody(answer.Get("body"), request.MaxBytes)
	}
	if err != nil && signal.Get("aborted").Bool() {
		return nil, fmt.Errorf("the server did not answer within %s", request.Timeout)
	}
	if err != nil {
		return nil, err
	}
	return &Response{answer.Get("status").Int(), answer.Get("url").String(), body, answer.Get("headers")}, nil
}

// FetchJSON sends body, unless it is nil, as JSON, and decodes a 2xx answer into result, unless that is nil.
func FetchJSON(method, url string, body, result any) error {
	request := Request{Method: method, URL: url, Timeout: 90 * time.Second}
	if body != nil {
		encoded, err := json.Marshal(body)
		if err != nil {
			return err
		}
		request.Body, request.Headers = encoded, map[string]string{"Content-Type": "application/json"}
	}
	response, err := Fetch(request)
	if err != nil {
		return err
	}
	if err := response.Err(); err != nil || result == nil {
		return err
	}
	return json.Unmarshal(response.Body, result)
}

func readBody(stream js.Value, maxBytes int) ([]byte, error) {
	if !stream.Truthy() {
		return nil, nil
	}
	var body []byte
	reader := stream.Call("getReader")
	for {
		chunk, err := Await(reader.Call("read"))
		if err != nil {
			return nil, errors.New("the answer was cut short")
		}
		if chunk.Get("done").Bool() {
			return body, nil
		}
		body = append(body, GoBytes(chunk.Get("value"))...)
		if maxBytes > 0 && len(body) > maxBytes {
			reader.Call("cancel")
			return nil, fmt.Errorf("the answer is larger than the limit of %.3g MiB", float64(maxBytes)/(1<<20))
		}
	}
}
