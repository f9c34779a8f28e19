package scope

import "strings"

const (
	// maxRepeats is how often the same folders may follow each other in a real path.
	maxRepeats = 3
	maxFolders = 40
)

// growth finds the paths that relative links make on a server that answers every path alike.
type growth struct {
	// page is the last one that was seen to lead into itself.
	page string
	// steps are the relative links of such pages. A page with ten of them would otherwise make
	// millions of paths in which nothing repeats.
	steps map[string]bool
}

func (g *growth) grows(url, page string) bool {
	folder, from := folderOf(url), folderOf(page)
	if strings.Count(folder, "/") > maxFolders {
		return true
	}
	step, deeper := strings.CutPrefix(folder, from)
	if !deeper || step == "" {
		return false
	}
	if endsInRepeats(folder) || page == g.page {
		if g.steps == nil {
			g.steps = map[string]bool{}
		}
		g.page, g.steps[step] = page, true
		return true
	}
	return g.steps[step] && g.endsInStep(from)
}

func (g *growth) endsInStep(folder string) bool {
	for i := range len(folder) - 1 {
		if folder[i] == '/' && g.steps[folder[i+1:]] {
			return true
		}
	}
	return false
}

func endsInRepeats(folder string) bool {
	for i := len(folder) - 2; i >= 0 && (len(folder)-1-i)*(maxRepeats+1) < len(folder); i-- {
		if folder[i] == '/' && strings.HasSuffix(folder, "/"+strings.Repeat(folder[i+1:], maxRepeats+1)) {
			return true
		}
	}
	return false
}

func folderOf(url string) string {
	_, path := split(url)
	path, _, _ = strings.Cut(path, "?")
	return path[:strings.LastIndexByte(path, '/')+1]
}
