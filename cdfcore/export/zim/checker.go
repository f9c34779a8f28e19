package zim

import (
	"bytes"

	"github.com/channelbar/channelbar/cdfcore/links"
)

// forChecker rewrites, with no change that a reader sees, what zimcheck takes for a broken link. It
// knows no about: URL and no empty one, and looks for "href=" and "src=" in text and comments too.
func forChecker(page []byte) []byte {
	out := make([]byte, 0, len(page)+len(page)/64)
	for len(page) > 0 {
		start := bytes.IndexByte(page, '<')
		if start < 0 {
			start = len(page)
		}
		out, page = appendText(out, page[:start]), page[start:]
		closer, isComment := ">", bytes.HasPrefix(page, []byte("<!--"))
		if isComment {
			closer = "-->"
		}
		end := bytes.Index(page, []byte(closer)) + 1
		if end == 0 {
			end = len(page)
		}
		if isComment {
			out = appendText(out, page[:end])
		} else {
			out = appendTag(out, page[:end])
		}
		page = page[end:]
	}
	return out
}

func appendText(out, text []byte) []byte {
	for {
		before, after, found := bytes.Cut(text, []byte("="))
		if out = append(out, before...); !found {
			return out
		}
		name := bytes.TrimRight(before, " ")
		if text = after; bytes.HasSuffix(name, []byte(" href")) || bytes.HasSuffix(name, []byte(" src")) {
			out = append(out, "&#61;"...)
		} else {
			out = append(out, '=')
		}
	}
}

var changes = [...][2]string{
	{`="` + links.Blocked, `="data:,`}, {`='` + links.Blocked, `='data:,`},
	{` href=""`, ` href="#"`}, {` href=''`, ` href="#"`}, {` src=""`, ` src="data:,"`}, {` src=''`, ` src="data:,"`},
}

func appendTag(out, tag []byte) []byte {
	if bytes.IndexByte(tag, ':') < 0 && !bytes.Contains(tag, []byte(`""`)) && !bytes.Contains(tag, []byte(`''`)) {
		return append(out, tag...)
	}
	for _, change := range changes {
		if bytes.Contains(tag, []byte(change[0])) {
			tag = bytes.ReplaceAll(tag, []byte(change[0]), []byte(change[1]))
		}
	}
	return append(out, tag...)
}
