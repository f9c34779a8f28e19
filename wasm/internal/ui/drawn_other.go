//go:build !js

package ui

// drawn is empty outside the browser, where trees are built but never shown.
type drawn struct{} //nolint:unused // only the js build draws
