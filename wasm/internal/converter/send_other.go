//go:build !js

package converter

import "errors"

// send lets the packages that draw pages build and be tested natively.
func send(Request) (Reply, error) {
	return Reply{}, errors.New("convert.wasm can be loaded only in a browser")
}
