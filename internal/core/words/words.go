// Package words writes sizes and counts, the same way on every page and in every command. It stands
// in for go-humanize, which would bring math/big and regexp into the previewer's first load.
package words

import (
	"math"
	"strconv"
	"strings"
)

// Size is a number of bytes in binary units, as the limits are: "512 B", "1.5 KiB", "2 MiB", "55 MiB".
func Size[N int | int64](bytes N) string {
	value, units := float64(max(bytes, 0)), []string{"B", "KiB", "MiB", "GiB", "TiB"}
	for math.Round(value) >= 1024 && len(units) > 1 {
		value, units = value/1024, units[1:]
	}
	decimals := 0
	if value < 10 {
		decimals = 1
	}
	return strings.TrimSuffix(strconv.FormatFloat(value, 'f', decimals, 64), ".0") + " " + units[0]
}

// Number groups the digits: "1,200".
func Number(number int) string {
	digits := strconv.Itoa(number)
	for at := len(digits) - 3; at > 0 && digits[at-1] != '-'; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

// Count is a number with its noun, whose plural must end in s: "1 page", "1,200 files".
func Count(number int, noun string) string {
	if number != 1 {
		noun += "s"
	}
	return Number(number) + " " + noun
}
