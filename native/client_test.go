package native

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/channelbar/channelbar/cdfcore/weburl"
)

// Going round the check on the URL stands for a public name that resolves to this machine.
func TestClientJudgesTheAddressThatItDials(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the server was reached") }))
	defer server.Close()
	if _, err := NewClient(weburl.URL{}).do(t.Context(), request{url: server.URL}); !errors.Is(err, errBlocked) {
		t.Errorf("got %v", err)
	}
}
