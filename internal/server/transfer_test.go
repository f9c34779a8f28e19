package server

import (
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/channelbar/channelbar/cdfcore/api"
)

func TestChannelsMoveToAnotherInstance(t *testing.T) {
	variables := map[string]string{"PUBLIC_HOSTS": "a.test", "MAIL_FROM": "bar@a.test", "MAIL_TO": "owner@a.test"}
	from, to := newInstance(t, variables), newInstance(t, variables)
	id := from.subscribe(api.Subscribe{
		URL: testChannel, TimeZone: "Europe/Paris", Username: "me", Password: "sesame",
		Overrides: api.Overrides{IntervalMinutes: 90, Level: new(0), Exclude: []string{"/two*"}},
	}).ID
	from.owner("PUT /api/channels/"+id+"/mail", `{"mode": "changes"}`).want(http.StatusOK)
	from.owner("PATCH /api/channels/"+id+"/history", `{"months": 6, "open": true}`).want(http.StatusOK)
	from.visitor("POST /api/channels", toJSON(api.Subscribe{URL: testChannel})).want(http.StatusCreated)

	whole := from.owner("GET /api/transfer?secrets=true", "").want(http.StatusOK, "sesame", `"mail":"changes"`, `"months":6`, `"byVisitor":true`).Body.String()
	to.owner("POST /api/transfer", whole).want(http.StatusOK, `"added":true`)
	to.owner("POST /api/channels/"+id+"/refresh?wait=60", "").want(http.StatusOK)
	if diff := cmp.Diff(whole, to.owner("GET /api/transfer?secrets=true", "").Body.String()); diff != "" {
		t.Error(diff)
	}

	plain := from.owner("GET /api/transfer", "").want(http.StatusOK, `"withheld":true`).Body.String()
	if strings.Contains(plain, "sesame") {
		t.Errorf("a secret was exported unasked: %s", plain)
	}
	if again := to.owner("POST /api/transfer", plain).want(http.StatusOK).Body.String(); strings.Contains(again, `"added":true`) {
		t.Error(again)
	}
	newInstance(t, nil).owner("POST /api/transfer", plain).want(http.StatusOK, "login or unpublished source", "Mail is not set up", "PUBLIC_HOSTS=a.test")
}

func TestALongListMovesInPartsThatCloudflareAllows(t *testing.T) {
	in, transfer := newInstance(t, nil), api.Transfer{Version: 1}
	for i := range api.MostTransferred + 1 {
		transfer.Channels = append(transfer.Channels, api.TransferredChannel{Subscribe: api.Subscribe{URL: "https://a.test/" + strconv.Itoa(i)}})
	}
	in.owner("POST /api/transfer", toJSON(transfer)).refused(http.StatusRequestEntityTooLarge, "at most 400")
	in.owner("POST /api/transfer", toJSON(api.Transfer{Version: 1, Channels: transfer.Channels[1:]})).want(http.StatusOK)
	in.owner("POST /api/transfer", `{"version": 1, "channels": [{"url": "ftp://a.test/"}, {"url": "https://a.test/0"}]}`).
		want(http.StatusOK, "http or https", `"added":true`)

	var first, second api.Transfer
	in.owner("GET /api/transfer", "").into(&first)
	in.owner("GET /api/transfer?after="+first.Next, "").into(&second)
	if len(first.Channels) != api.MostTransferred || len(second.Channels) != 1 || second.Next != "" || in.MostOperations > 1000 {
		t.Errorf("%d and %d channels, with %d operations", len(first.Channels), len(second.Channels), in.MostOperations)
	}
	in.owner("POST /api/transfer", `{"version": 2, "new": 1}`).refused(http.StatusBadRequest, "newer Channelbar")
}
