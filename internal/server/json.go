package server

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"

	streamed "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/channelbar/channelbar/cdfcore/api"
)

// smallJSON bounds a request that holds only a few fields.
const smallJSON = 64 << 10

var answerFormat = streamed.JoinOptions(jsonv1.DefaultOptionsV1(), jsontext.EscapeForHTML(false))

func (c *call) json(status int, value any) error {
	return c.writeJSON(status, "application/json", value)
}

// writeJSON encodes as it sends. encoding/json would need room for three copies of a large report.
func (c *call) writeJSON(status int, contentType string, value any) error {
	c.w.Header().Set("Content-Type", contentType)
	c.w.WriteHeader(status)
	return streamed.MarshalEncode(jsontext.NewEncoder(c.w, answerFormat), value, answerFormat)
}

func (c *call) readJSON(into any) error {
	body, err := c.readBody(smallJSON)
	if err != nil {
		return err
	}
	return decodeJSON(body, into)
}

// decodeJSON refuses an unknown field, since a misspelt one would otherwise be lost without a word.
func decodeJSON(body []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(body, []byte("\uFEFF"))))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	mismatch, isMismatch := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case err == nil && decoder.More():
		return problem(http.StatusBadRequest, "The request's body holds more than one JSON value.")
	case err == nil:
		return nil
	case errors.Is(err, io.EOF):
		return problem(http.StatusBadRequest, "The request's body is empty, and must be a JSON object.")
	case isMismatch && mismatch.Field != "":
		field := mismatch.Field[strings.LastIndexByte(mismatch.Field, '.')+1:]
		return api.Problemf(http.StatusBadRequest, "The field %q cannot be this %s.", field, mismatch.Value)
	case isMismatch:
		return problem(http.StatusBadRequest, "The request's body must be a JSON object.")
	}
	return api.Problemf(http.StatusBadRequest, "The request's body is not the JSON expected: %s.", strings.TrimPrefix(err.Error(), "json: "))
}
