package cdfcore

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"

	"github.com/channelbar/channelbar/cdfcore/syntax"
)

// Encoding is how a file's bytes became text. It is zero for a file that was given as text.
type Encoding struct {
	// Name is the standard name, such as utf-8 or shift_jis.
	Name string
	// BOM is the byte order mark that the file starts with, if any.
	BOM string
	// Undecodable has the offsets in the text of the first thousand U+FFFD that stand for bytes which did not fit.
	Undecodable []int
	// UnknownLabel is a declared encoding that could not be used.
	UnknownLabel string
	// DeclaredAs is the standard name of the encoding that the file declares, or "".
	DeclaredAs string
	// LooksLikeUTF8 is set when a file in another encoding is also valid UTF-8, which is rarely chance.
	LooksLikeUTF8 bool
}

const (
	utf8Name       = "utf-8"
	maxUndecodable = 1000
)

var byteOrderMarks = [][2]string{{"\xEF\xBB\xBF", utf8Name}, {"\xFF\xFE", "utf-16le"}, {"\xFE\xFF", "utf-16be"}}

// Decode turns a file into text. The encoding is the first of these to name one: a byte order
// mark, Options.Encoding, the file's declaration, Options.Charset. Otherwise it is UTF-8; nothing is guessed.
func Decode(data []byte, options Options) (string, Encoding, error) {
	var found Encoding
	forced := standardName(options.Encoding)
	if options.Encoding != "" && forced == "" {
		return "", found, fmt.Errorf("%q is not a known encoding; try a name such as windows-1252 or shift_jis", options.Encoding)
	}
	for _, mark := range byteOrderMarks {
		if rest, ok := bytes.CutPrefix(data, []byte(mark[0])); ok {
			data, found.BOM, found.Name = rest, mark[0], mark[1]
			break
		}
	}
	if label := declaredEncoding(data); label != "" {
		if found.DeclaredAs = standardName(label); found.DeclaredAs == "" {
			found.UnknownLabel = label
		} else if strings.HasPrefix(found.DeclaredAs, "utf-16") {
			found.DeclaredAs = utf8Name // a declaration that can be read bytewise is not in UTF-16
		}
	}
	found.Name = cmp.Or(found.Name, forced, found.DeclaredAs, standardName(options.Charset), utf8Name)
	if found.Name == utf8Name && utf8.Valid(data) {
		return string(data), found, nil
	}
	text, err := convert(data, found.Name, options)
	if err != nil {
		return "", found, err
	}
	for offset, char := range text {
		if char == utf8.RuneError {
			if found.Undecodable = append(found.Undecodable, offset); len(found.Undecodable) == maxUndecodable {
				break
			}
		}
	}
	found.LooksLikeUTF8 = found.BOM == "" && utf8.Valid(data) && utf8.RuneCount(data) < len(data)
	return text, found, nil
}

// convert bounds the text where memory is short, since one byte can become three.
func convert(data []byte, name string, options Options) (string, error) {
	limit := 3 * len(data)
	if options.maxParts() == syntax.SharedParts {
		limit = min(limit, max(len(data), MaxSize))
	}
	codec, err := codecFor(name)
	var text strings.Builder
	if err == nil {
		text.Grow(min(limit+1, len(data)+len(data)/2))
		_, err = io.Copy(&text, io.LimitReader(codec.NewDecoder().Reader(bytes.NewReader(data)), int64(limit)+1))
	}
	if err != nil {
		return "", fmt.Errorf("the file cannot be read as %s: %w", name, err)
	}
	if text.Len() > limit {
		return "", fmt.Errorf("%w: read as %s, it has more than %d MiB of text; it may be in another encoding", ErrTooLarge, name, limit>>20)
	}
	return text.String(), nil
}

func declaredEncoding(data []byte) string {
	head := data[:min(len(data), 1024)]
	start := bytes.Index(head, []byte("<?"))
	if start < 0 {
		return ""
	}
	end := start + bytes.IndexByte(head[start:], '>') + 1
	return strings.TrimSpace(syntax.Parse(string(head[:end])).Declaration.Value("ENCODING"))
}

// Encode turns an edited text back into bytes in the file's own encoding, with a numeric reference
// for any character that the encoding lacks. It refuses a file that had bytes it could not decode,
// since writing it would destroy them.
func (e Encoding) Encode(text string) ([]byte, error) {
	if len(e.Undecodable) > 0 {
		return nil, fmt.Errorf("it has bytes that are not %s, and rewriting it would destroy them", e.Name)
	}
	if e.Name == "" || e.Name == utf8Name {
		return []byte(e.BOM + text), nil
	}
	codec, err := codecFor(e.Name)
	if err != nil {
		return nil, err
	}
	encoded, err := encoding.HTMLEscapeUnsupported(codec.NewEncoder()).String(text)
	return []byte(e.BOM + encoded), err
}
