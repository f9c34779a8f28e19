package epub

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"image"
	_ "image/gif" // The formats that a page's pictures come in.
	"image/jpeg"
	"image/png"
	"net/url"
	"strings"

	"github.com/klauspost/compress/zip"
	_ "golang.org/x/image/bmp"
	_ "golang.org/x/image/webp"

	"github.com/channelbar/channelbar/cdfcore/weburl"
)

const (
	// MaxPictureBytes is the size of the largest picture that a book takes.
	MaxPictureBytes = 8 << 20
	// maxConvertedPixels bounds the memory that turning a picture into another format takes.
	maxConvertedPixels = 4 << 20
)

// pictures are those that the chapters have asked for so far.
type pictures struct {
	// names has each one's file in the book by its hash. The name is empty for one that cannot be shown.
	names   map[string]string
	written []struct{ name, mediaType string }
	err     error
}

// picture puts a picture into the book the first time that it is used, and gives its name there.
func (b *Book) picture(address string) string {
	hash, load := b.findPicture(address)
	name, known := b.pictures.names[hash]
	if known || load == nil {
		return name
	}
	data, err := load()
	if data, format := forBook(data); err == nil && format != "" {
		name = fmt.Sprintf("picture-%d.%s", len(b.pictures.written)+1, format)
		method, mediaType := zip.Store, "image/"+format
		if format == "svg" {
			method, mediaType = zip.Deflate, "image/svg+xml"
		}
		b.pictures.written = append(b.pictures.written, struct{ name, mediaType string }{name, mediaType})
		err = b.add(name, method, data)
	}
	b.pictures.names[hash], b.pictures.err = name, cmp.Or(b.pictures.err, err)
	return name
}

func (b *Book) findPicture(address string) (hash string, load func() ([]byte, error)) {
	if inline, found := strings.CutPrefix(address, "data:"); found {
		sum := sha256.Sum256([]byte(inline))
		return string(sum[:]), func() ([]byte, error) { return inlineData(inline), nil }
	}
	parsed, _ := weburl.Parse(address)
	key, _, stored := b.follow(parsed)
	if file := b.files[key]; stored && file.Body.Length <= MaxPictureBytes {
		return string(file.SHA256[:]), func() ([]byte, error) {
			doc, err := b.load(file)
			return doc.Body, err
		}
	}
	return "", nil
}

func inlineData(inline string) []byte {
	kind, text, _ := strings.Cut(inline, ",")
	if unescaped, err := url.PathUnescape(text); err == nil {
		text = unescaped
	}
	if !strings.HasSuffix(kind, ";base64") {
		return []byte(text)
	}
	data, _ := base64.RawStdEncoding.DecodeString(strings.TrimRight(strings.Join(strings.Fields(text), ""), "="))
	return data
}

// forBook gives a picture in a format that every e-reader shows. The format is empty if that cannot be done.
func forBook(data []byte) (_ []byte, format string) {
	size, format, err := image.DecodeConfig(bytes.NewReader(data))
	switch {
	case err != nil:
		if drawing := plainSVG(data); drawing != nil {
			return drawing, "svg"
		}
		return nil, ""
	case format == "png" || format == "jpeg" || format == "gif":
		return data, format
	case size.Width*size.Height > maxConvertedPixels:
		return nil, ""
	}
	decoded, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, ""
	}
	var out bytes.Buffer
	if _, isPhoto := decoded.(*image.YCbCr); isPhoto {
		format, err = "jpeg", jpeg.Encode(&out, decoded, &jpeg.Options{Quality: 85})
	} else {
		format, err = "png", png.Encode(&out, decoded)
	}
	if err != nil {
		return nil, ""
	}
	return out.Bytes(), format
}
