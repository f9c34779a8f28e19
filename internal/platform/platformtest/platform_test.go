package platformtest_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/channelbar/channelbar/internal/platform/contract"
	"github.com/channelbar/channelbar/internal/platform/platformtest"
)

func TestContract(t *testing.T) {
	answer := platformtest.New(contract.Application{}, nil).Do(platformtest.Request(http.MethodGet, contract.Path, ""))
	for line := range strings.SplitSeq(strings.TrimSpace(answer.Body.String()), "\n") {
		if !strings.HasSuffix(line, contract.Passed) {
			t.Error(line)
		}
	}
}
