package page

import "testing"

func TestALogoFindsTheNearestDroppedFile(t *testing.T) {
	files := map[string]string{"site/icon.gif": "", "site/news/icon.gif": "", "site/images/My Logo.GIF": "", "a.gif": "", "A.gif": ""}
	for address, want := range map[string]string{
		"https://a.test/news/icon.gif?v=2": "site/news/icon.gif",
		"https://a.test/icon.gif":          "site/icon.gif",
		`images\my%20logo.gif`:             "site/images/My Logo.GIF",
		"https://a.test/a.gif":             "a.gif",
		"https://a.test/news/other.gif":    "",
	} {
		if got, _ := nearestPath(address, files); got != want {
			t.Errorf("%s finds %q, want %q", address, got, want)
		}
	}
}
