package server

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/internal/channels"
	"github.com/channelbar/channelbar/internal/channels/hits"
)

func loggingInstance(t *testing.T) (in *testInstance, id string) {
	in = newInstance(t, nil)
	in.files[testChannel] = `<CHANNEL HREF="index.html"><LOGTARGET HREF="hits" METHOD="POST"/>
		<ITEM HREF="one.html"><TITLE>=1+1</TITLE><LOG VALUE="document:view"/></ITEM><ITEM HREF="two.html"/></CHANNEL>`
	return in, in.subscribe(api.Subscribe{URL: testChannel, Public: true}).ID
}

func hitLog(page string, views ...string) string {
	return "#Fields: s-URI\r\nhttps://a.test/" + page + "\r\n#Fields: c-context c-cache c-date c-time c-duration\r\n" + strings.Join(views, "\r\n") + "\r\n"
}

func TestLogsAreCountedOnce(t *testing.T) {
	in, id := loggingInstance(t)
	post, counts := "POST /log/"+id, "GET /api/channels/"+id+"/hits"
	log := hitLog("one.html", "N 1 01-02-1998 06:41:09 00:01:15", "N 0 01-02-1998 07:00:00 00:00:05", "S 1 01-03-1998 22:05:50 00:00:30",
		"N 1 01-02-2999 06:41:09 00:01:15") + hitLog("two.html", "N 1 01-02-1998 06:41:09 00:01:15")
	in.visitor(post, log).want(http.StatusOK, `{"counted":3,"ignored":2,"repeated":false}`)

	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	fmt.Fprint(zipper, strings.ReplaceAll(log, "\r\n", " "))
	zipper.Close()
	in.Restart()
	in.visitor("PUT /log/"+id, packed.String(), "Encoding-Type", "gzip").want(http.StatusOK, `"counted":0`, `"repeated":true`)
	in.visitor(post, hitLog("one.html", "T 1 01-02-1998 09:00:00 00:00:01")).want(http.StatusOK, `"counted":1`)

	in.visitor(post, hitLog("one.html", "N 1 01-02-1998 10:00:00 00:00:01", "N 1 13-45-1998 10:00:00 00:00:01")).refused(http.StatusBadRequest, "")
	in.visitor(post, "<html>").refused(http.StatusBadRequest, "log")
	in.visitor(post, strings.Repeat(log, 5000)).refused(http.StatusRequestEntityTooLarge, "limit")

	in.owner(counts, "").want(http.StatusOK, `{"hits":[{"url":"https://a.test/one.html","day":"1998-01-02","online":1,"offline":2},`+
		`{"url":"https://a.test/one.html","day":"1998-01-03","online":0,"offline":1}]}`)
	in.owner(counts+"?format=csv", "").want(http.StatusOK, "1998-01-02,'=1+1,https://a.test/one.html,1,2")
	in.visitor(counts, "").refused(http.StatusUnauthorized, "owner")

	in.owner("DELETE /api/channels/"+id+"/hits", "").want(http.StatusNoContent)
	in.owner(counts, "").want(http.StatusOK, `{"hits":[]}`)
}

func TestLogsCannotSpendThePlansWrites(t *testing.T) {
	in, id := loggingInstance(t)
	spanning := func(days, second int) string {
		var views []string
		for day := range days {
			views = append(views, "N 1 "+time.Date(1998, 1, 1+day, 0, 0, second, 0, time.UTC).Format("01-02-2006 15:04:05")+" 00:00:01")
		}
		return hitLog("one.html", views...)
	}
	in.visitor("POST /log/"+id, spanning(hits.MaxDaysPerLog+1, 0)).refused(http.StatusRequestEntityTooLarge, "401 days")
	const allowed = hits.FreeRowsPerDay / (hits.MaxDaysPerLog + 1)
	for i := range allowed {
		in.visitor("POST /log/"+id, spanning(hits.MaxDaysPerLog, i)).want(http.StatusOK)
	}
	last := spanning(hits.MaxDaysPerLog, allowed)
	in.visitor("POST /log/"+id, last).refused(http.StatusTooManyRequests, "after 00:00 UTC")
	in.Advance(24 * time.Hour)
	in.visitor("POST /log/"+id, last).want(http.StatusOK, `"counted":400`)
	in.owner("GET /api/channels/"+id+"/hits", "").want(http.StatusOK, fmt.Sprintf(`"day":"1998-01-01","online":0,"offline":%d}`, allowed+1))

	in.owner("DELETE /api/channels/"+id, "").want(http.StatusNoContent)
	in.visitor("POST /log/"+id, last).refused(http.StatusNotFound, "no such channel")
	if in.Advance(time.Hour); len(in.Rows(channels.Partition(id))) > 0 {
		t.Error("the counts outlive their channel")
	}
}
