package server

import (
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"

	"github.com/channelbar/channelbar/cdfcore/api"
)

const pageOne = "https://a.test/one.html"

// changingChannel is a public channel whose page one has had three versions.
type changingChannel struct {
	*testInstance
	id, path string
	// versions are the snapshots, oldest first.
	versions []string
}

func newChangingChannel(t *testing.T) *changingChannel {
	c := &changingChannel{testInstance: newInstance(t, nil)}
	c.files[pageOne] = tides("six")
	c.id = c.subscribe(api.Subscribe{URL: testChannel, Public: true}).ID
	c.path, c.versions = "/api/channels/"+c.id, []string{c.status(c.id).Snapshot}
	for _, hour := range []string{"seven", "&lt;eight&gt;"} {
		c.files[pageOne] = tides(hour)
		c.versions = append(c.versions, c.update())
	}
	return c
}

func tides(hour string) string {
	return `<title>One</title><h1>Tides</h1><p>High water is at ` + hour + ` today. <a href="index.html">Home</a>`
}

func (c *changingChannel) update() string {
	c.t.Helper()
	c.owner("POST "+c.path+"/refresh?wait=60", "")
	return c.status(c.id).Snapshot
}

func (c *changingChannel) at(version int) string {
	return "/copy/" + c.id + "@" + c.versions[version] + "/"
}

func (c *changingChannel) snapshots(query string) []api.KeptSnapshot {
	c.t.Helper()
	var list api.Snapshots
	c.owner("GET "+c.path+"/snapshots"+query, "").want(http.StatusOK).into(&list)
	return list.Snapshots
}

func TestEarlierCopiesAreListedBrowsedAndCompared(t *testing.T) {
	c := newChangingChannel(t)
	c.files[pageOne] += "<!-- served in 3 ms -->"
	c.update()
	if list := c.snapshots(""); len(list) != 3 || list[0].Changed != 1 || list[2].New != 3 || list[2].Copy != c.at(0) {
		t.Errorf("%+v", list)
	}
	if list := c.snapshots("?url=https://a.test/"); len(list) != 1 || list[0].Copy != c.at(0)+"https/a.test/index.html" {
		t.Errorf("%+v", list)
	}
	c.owner("GET "+c.path+"/snapshots?url=https://a.test/none", "").refused(http.StatusNotFound, "No snapshot holds")

	old := c.owner("GET "+c.at(0)+"https/a.test/one.html", "").want(http.StatusOK, "at six", `href="`+c.at(0)+`https/a.test/index.html"`)
	if policy := old.Header().Get("Content-Security-Policy"); !strings.Contains(policy, c.at(0)) || old.Header().Get("Access-Control-Allow-Origin") != "" {
		t.Errorf("%v", old.Header())
	}
	c.owner("GET "+c.at(1), "").want(http.StatusOK, c.at(1)+`https/a.test/one.html">One</a>`)
	c.visitor("GET /copy/"+c.id+"/", "").want(http.StatusOK, `"/copy/`+c.id+`/https/a.test/one.html">One</a>`)
	c.owner("GET /copy/"+c.id+"@other-1/https/a.test/one.html", "").refused(http.StatusNotFound, "No such snapshot")

	c.owner("GET "+c.path+"/diff", "").want(http.StatusOK, `"pages":[{"url":"https://a.test/one.html","state":"changed","type":"text/html"}]`)
	c.owner("GET "+c.path+"/diff?url="+pageOne, "").want(http.StatusOK, `"heading":"Tides"`, `{"text":"seven","change":"removed"},{"text":"<eight>","change":"added"}`)
	c.owner("GET "+c.path+"/diff?url="+pageOne+"&from=1999-01-01&to="+c.versions[1], "").want(http.StatusOK, `"six","change":"removed"`, `"seven","change":"added"`)
	c.owner("GET "+c.path+"/diff?url="+pageOne+"&from="+c.versions[2], "").want(http.StatusOK, `"pages":[]`)
	c.owner("GET "+c.path+"/diff?from=soon", "").refused(http.StatusNotFound, `"soon" is neither`)
}

func TestVisitorsSeeHistoryOnlyOnceItIsOpenAndNeverWhatIsTakenDown(t *testing.T) {
	c := newChangingChannel(t)
	oldPage := "GET " + c.at(0) + "https/a.test/one.html"
	reads := []string{"GET " + c.path + "/snapshots", "GET " + c.path + "/diff?url=" + pageOne, "GET " + c.at(0), oldPage}
	for _, open := range []bool{false, true, false, true} {
		c.owner("PATCH "+c.path+"/history", toJSON(map[string]bool{"open": open})).want(http.StatusOK, `"days":7`)
		for _, read := range reads {
			c.visitor(read, "").want(map[bool]int{false: http.StatusNotFound, true: http.StatusOK}[open])
		}
	}

	delete(c.files, pageOne)
	c.update()
	c.visitor(oldPage, "").want(http.StatusNotFound)
	c.visitor(reads[1], "").want(http.StatusNotFound)
	c.visitor("GET "+c.path+"/diff?from=1999-01-01", "").want(http.StatusOK, `"pages":[]`)
	if contents := c.visitor("GET "+c.at(0), "").want(http.StatusOK).Body.String(); strings.Contains(contents, "one.html") {
		t.Error("the contents page still lists it")
	}
	c.owner(oldPage, "").want(http.StatusOK, "at six")
}

func TestTheOwnerPinsDeletesAndErases(t *testing.T) {
	c := newChangingChannel(t)
	snapshots := c.path + "/snapshots/"
	c.owner("PATCH "+snapshots+c.versions[0], `{}`).refused(http.StatusBadRequest, "pinned")
	c.owner("PATCH "+snapshots+c.versions[0], `{"pinned": true}`).want(http.StatusNoContent)
	c.owner("PATCH "+c.path+"/history", `{"days": -1}`).refused(http.StatusBadRequest, "from 0 to")
	c.owner("PATCH "+c.path+"/history", `{"days": 0, "weeks": 0, "months": 0}`).want(http.StatusOK)
	c.owner("GET "+c.path+"/history", "").want(http.StatusOK, `"months":0`)
	if list := c.snapshots(""); len(list) != 2 || !list[1].Pinned {
		t.Errorf("%+v", list)
	}
	c.owner("GET "+c.at(1)+"https/a.test/one.html", "").want(http.StatusNotFound)
	c.owner("GET "+c.path+"/diff?url="+pageOne+"&from="+c.versions[1], "").want(http.StatusOK, `"from":"`+c.versions[0], `"six"`)

	c.owner("DELETE "+c.path+"/history?url="+pageOne, "").want(http.StatusNoContent)
	c.owner("DELETE "+c.path+"/history?url="+pageOne, "").want(http.StatusNotFound)
	c.owner("GET "+c.at(0)+"https/a.test/one.html", "").want(http.StatusNotFound)
	c.owner("GET "+c.at(0)+"https/a.test/index.html", "").want(http.StatusOK, "Home")
	if status := c.status(c.id); status.Entries != 2 || status.Snapshot == c.versions[2] {
		t.Errorf("%+v", status)
	}

	c.owner("DELETE "+snapshots+c.versions[2], "").refused(http.StatusConflict, "current")
	c.owner("DELETE "+snapshots+c.versions[0], "").want(http.StatusNoContent)
	c.owner("DELETE "+snapshots+c.versions[0], "").want(http.StatusNotFound)
	c.owner("GET "+c.at(0), "").want(http.StatusNotFound)

	c.update()
	c.owner("GET "+c.path+"/diff?url="+pageOne, "").want(http.StatusOK)
	c.owner("GET "+c.path+"/manifest", "").want(http.StatusOK, `one.html","role":"page","state":"new"`, `index.html","role":"page","state":"unchanged"`)
}

func TestHistoryGivesWaySoThatNoUpdateWaitsForRoom(t *testing.T) {
	c := &changingChannel{testInstance: newInstance(t, map[string]string{"MAX_STORAGE_BYTES": "5000000"})}
	c.id = c.subscribe(api.Subscribe{URL: testChannel}).ID
	c.path = "/api/channels/" + c.id
	noise, photo := rand.NewChaCha8([32]byte{}), make([]byte, 500_000)
	for range 14 {
		_, _ = noise.Read(photo)
		c.files["https://a.test/logo.gif"] = string(photo)
		c.owner("POST "+c.path+"/refresh?wait=60", "").want(http.StatusOK)
		c.versions = append(c.versions, c.status(c.id).Snapshot)
	}
	list := c.snapshots("")
	oldest := len(c.versions) - len(list)
	if len(list) < 5 || len(list) > 10 || list[len(list)-1].Snapshot != c.versions[oldest] {
		t.Fatalf("of %v, history kept %+v", c.versions, list)
	}
	c.owner("GET "+c.at(oldest)+"https/a.test/logo.gif", "").want(http.StatusOK)
}
