package host

import (
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/channelbar/channelbar/cdfcore/api"
)

// Ask posts JSON to an object's internal route and decodes the answer. A refusal comes back as an *api.Problem.
func Ask(h Host, to Object, path string, question, answer any) error {
	body, err := json.Marshal(question)
	if err != nil {
		return err
	}
	status, body, err := h.Call(to, path, body)
	if err != nil {
		return fmt.Errorf("asking %s: %w", path, err)
	}
	if status != http.StatusOK {
		problem := &api.Problem{Status: status, Detail: http.StatusText(status)}
		_ = json.Unmarshal(body, problem) // the status alone will do
		return problem
	}
	return json.Unmarshal(body, answer)
}
