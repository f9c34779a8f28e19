package testsite_test

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/channelbar/channelbar/cdfcore/links"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/internal/testsite"
)

func TestEveryFileIsLinkedAndEveryLinkAnswers(t *testing.T) {
	for _, shape := range testsite.Shapes() {
		t.Run(shape, func(t *testing.T) {
			options := testsite.Options{Shape: shape, Corpus: os.Getenv("CHANNELBAR_CORPUS")}
			if shape == "corpus" && options.Corpus == "" {
				t.Skip("CHANNELBAR_CORPUS is not set")
			}
			generated, err := testsite.Generate(options)
			if err != nil {
				t.Fatal(err)
			}
			start, _ := weburl.Parse("http://a.test" + testsite.StartPath)
			seen, reached := map[weburl.URL]bool{start: true}, map[string]bool{testsite.ChannelPath: true}
			for queue := []weburl.URL{start}; len(queue) > 0; queue = queue[1:] {
				request, answer := httptest.NewRequest(http.MethodGet, queue[0].String(), nil), httptest.NewRecorder()
				generated.ServeHTTP(answer, request)
				if answer.Code != http.StatusOK || queue[0].Host() != "a.test" {
					t.Fatalf("%s answers %d", queue[0], answer.Code)
				}
				if path := request.URL.Path; request.URL.RawQuery == "" {
					reached[path] = true
				} else {
					reached[path+"?"+request.URL.RawQuery] = true
				}
				for _, link := range links.Find(links.Document{URL: queue[0], ContentType: answer.Header().Get("Content-Type"), Body: answer.Body.Bytes()}) {
					if !seen[link.URL] {
						seen[link.URL] = true
						queue = append(queue, link.URL)
					}
				}
			}
			if diff := cmp.Diff(generated.Paths(), slices.Sorted(maps.Keys(reached))); diff != "" {
				t.Error(diff)
			}
			t.Logf("%+v", generated.Stats())
		})
	}
}
