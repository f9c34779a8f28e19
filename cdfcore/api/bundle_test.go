package api_test

import (
	"bytes"
	"errors"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/channelbar/channelbar/cdfcore/api"
)

func FuzzBundle(f *testing.F) {
	f.Add([]byte("two\nlines"))
	f.Add([]byte(`{"index":0,"length":-1}` + "\n"))
	f.Fuzz(func(t *testing.T, body []byte) {
		_, _ = api.ReadBundle(body, 1)
		file := api.Bundled{Index: 1, Headers: map[string]string{"Refresh": "0;\n"}, Body: append(body, '.')}
		var bundle bytes.Buffer
		if err := errors.Join(file.Write(&bundle), file.Write(&bundle)); err != nil {
			t.Fatal(err)
		}
		if files, err := api.ReadBundle(bundle.Bytes(), 2); !cmp.Equal([]api.Bundled{file, file}, files) {
			t.Errorf("read %v and %v", files, err)
		}
		if _, err := api.ReadBundle(bundle.Bytes()[:bundle.Len()-1], 2); err == nil {
			t.Error("a bundle that was cut short was read")
		}
		if _, err := api.ReadBundle(bundle.Bytes(), 1); err == nil {
			t.Error("a file that was not asked for was read")
		}
	})
}
