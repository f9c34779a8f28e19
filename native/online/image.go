package online

import (
	"bytes"
	"image"
	"image/color"
	"image/gif"
	_ "image/jpeg" // for image.DecodeConfig
	_ "image/png"  // the same

	_ "golang.org/x/image/bmp" // the same

	"github.com/channelbar/channelbar/cdfcore/lint"
)

// No logo is larger, and a larger image is not worth decoding.
const largestLogoPixels = 194 * 32

// shapeOf is nil for anything but an image.
func shapeOf(data []byte) *lint.Image {
	if bytes.HasPrefix(data, []byte{0, 0, 1, 0}) {
		return iconShape(data)
	}
	config, format, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return nil
	}
	shape := &lint.Image{Width: config.Width, Height: config.Height}
	if config.Width*config.Height > largestLogoPixels {
		return shape
	}
	if picture, _, err := image.Decode(bytes.NewReader(data)); err == nil {
		shape.Bright = hasBrightCorners(picture)
	}
	if format == "gif" {
		frames, err := gif.DecodeAll(bytes.NewReader(data))
		shape.Animated = err == nil && len(frames.Image) > 1
	}
	return shape
}

func hasBrightCorners(picture image.Image) bool {
	const nearlyBlack = 32
	box := picture.Bounds()
	for _, x := range []int{box.Min.X, box.Max.X - 1} {
		for _, y := range []int{box.Min.Y, box.Max.Y - 1} {
			if color.GrayModel.Convert(picture.At(x, y)).(color.Gray).Y <= nearlyBlack {
				return false
			}
		}
	}
	return true
}

// iconShape reads an ICO file's directory, which may list several sizes, and prefers 16x16.
func iconShape(data []byte) (shape *lint.Image) {
	const headerSize, entrySize = 6, 16
	for i := 0; headerSize+(i+1)*entrySize <= len(data) && i < int(data[4]); i++ {
		entry := data[headerSize+i*entrySize:]
		// A size of 0 stands for 256.
		size := &lint.Image{Width: int(entry[0]-1) + 1, Height: int(entry[1]-1) + 1}
		if shape == nil || size.Width == 16 && size.Height == 16 {
			shape = size
		}
	}
	return shape
}
