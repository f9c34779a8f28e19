package page

import (
	"net/url"
	"path"
	"slices"
	"strings"
)

// nearestPath finds the file that a URL most likely means: of those with its name, the one that
// shares most folders with it, counting from the end. Case is ignored, as it was by the servers
// that many old channels were written for, unless it is all that tells two files apart.
func nearestPath(address string, files map[string]string) (nearest string, found bool) {
	if end := strings.IndexAny(address, "?#"); end >= 0 {
		address = address[:end]
	}
	if plain, err := url.PathUnescape(address); err == nil {
		address = plain
	}
	wanted := strings.Split(strings.ReplaceAll(address, `\`, "/"), "/")
	slices.Reverse(wanted)
	best := 0
	for file := range files {
		if !strings.EqualFold(path.Base(file), wanted[0]) {
			continue
		}
		parts := strings.Split(file, "/")
		slices.Reverse(parts)
		score := 0
		for i := 0; i < min(len(parts), len(wanted)) && strings.EqualFold(parts[i], wanted[i]); i++ {
			score += 2
		}
		if parts[0] == wanted[0] {
			score++
		}
		if score > best || score == best && shallower(file, nearest) < 0 {
			nearest, best = file, score
		}
	}
	return nearest, best > 0
}

// shallower orders paths by their depth, then by name.
func shallower(a, b string) int {
	if difference := strings.Count(a, "/") - strings.Count(b, "/"); difference != 0 {
		return difference
	}
	return strings.Compare(a, b)
}
