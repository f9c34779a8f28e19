package server

import (
	"bytes"
	"io"
	"net/http"
	"strings"
	"testing"

	message "github.com/emersion/go-message/mail"

	"github.com/channelbar/channelbar/cdfcore/api"
)

// lastMail gives the subject and all the parts of the newest mail, which must be the count-th.
func (in *testInstance) lastMail(count int) (subject, parts string) {
	in.t.Helper()
	if len(in.Mail) != count {
		in.t.Fatalf("%d mails have been sent, want %d", len(in.Mail), count)
	}
	reader, err := message.CreateReader(bytes.NewReader(in.Mail[count-1].Message))
	if err != nil || reader.Header.Has("Bcc") || in.Mail[count-1].To != "owner@b.test" {
		in.t.Fatalf("%v: %s", err, in.Mail[count-1].Message)
	}
	for part, err := reader.NextPart(); err == nil; part, err = reader.NextPart() {
		body, _ := io.ReadAll(part.Body)
		parts += string(body)
	}
	subject, _ = reader.Header.Subject()
	return subject, parts
}

func TestMail(t *testing.T) {
	in := newInstance(t, nil)
	in.files[testChannel] = `<CHANNEL HREF="index.html"><TITLE XML-SPACE="PRESERVE">Café&#13;&#10;Bcc: other@c.test</TITLE>
		<ITEM HREF="one.html"><TITLE>One</TITLE><USAGE VALUE="Email"/></ITEM></CHANNEL>`
	path := "/api/channels/" + in.subscribe(api.Subscribe{URL: testChannel}).ID
	update := func(page string) {
		in.files["https://a.test/one.html"] = page
		in.owner("POST "+path+"/refresh?wait=60", "").want(http.StatusOK)
	}
	in.owner("PUT "+path+"/mail", `{"mode": "changes"}`).refused(http.StatusConflict, "MAIL_FROM and MAIL_TO")
	in.configure(map[string]string{"MAIL_FROM": "Channelbar <bar@b.test>", "MAIL_TO": "owner@b.test"})
	update("not asked for yet")

	in.owner("PUT "+path+"/mail", `{"mode": "daily"}`).refused(http.StatusBadRequest, "mode")
	in.owner("PUT "+path+"/mail", `{"mode": "changes"}`).want(http.StatusOK, `"configured":true`)
	update("news")
	if subject, parts := in.lastMail(1); subject != "Café Bcc: other@c.test: 1 changed" || !strings.Contains(parts, "One\r\n  https://a.test/one.html") {
		t.Errorf("%q\n%s", subject, parts)
	}

	// Neither no change, nor a failure, nor the recovery from it is news.
	update("news")
	in.handlers["https://a.test/one.html"] = func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }
	update("news")
	clear(in.handlers)
	update("news")
	in.lastMail(1)

	in.owner("PUT "+path+"/mail", `{"mode": "page"}`).want(http.StatusOK, "lastSent")
	update(`<img src="logo.gif">`)
	if subject, parts := in.lastMail(2); !strings.HasSuffix(subject, "1 new and 1 changed") || !strings.Contains(parts, `<img src="https://a.test/logo.gif">`) {
		t.Errorf("%q\n%s", subject, parts)
	}
}

func TestMailQuotesWordsAndTellsOfListingsAndHeldUpdates(t *testing.T) {
	c := newChangingChannel(t)
	c.configure(map[string]string{"MAIL_FROM": "bar@b.test", "MAIL_TO": "owner@b.test"})
	c.owner("PUT "+c.path+"/mail", `{"mode": "changes"}`).want(http.StatusOK)
	want := func(count int, wantSubject string, texts ...string) {
		t.Helper()
		c.update()
		subject, parts := c.lastMail(count)
		for _, text := range texts {
			if subject != wantSubject || !strings.Contains(parts, text) {
				t.Errorf("want %q in %q\n%s", text, subject, parts)
			}
		}
	}
	c.files[pageOne] += "<!-- minor -->"
	if c.update(); len(c.Mail) > 0 {
		t.Error("a minor change was mailed")
	}
	c.files[pageOne] = tides("nine")
	want(1, "News: 1 changed", "> High water is at [-<eight>-]{+nine+} today.")

	c.files[testChannel] = strings.Replace(c.files[testChannel], "One</TITLE></ITEM>",
		`Tides</TITLE></ITEM><ITEM HREF="live.html" PRECACHE="NO"><TITLE>Live</TITLE></ITEM>`, 1)
	want(2, "News: 1 renamed and 1 newly listed", "It was called: One", "Live\r\n  https://a.test/live.html")

	c.files["https://a.test/robots.txt"] = "User-agent: *\nDisallow: /*.html"
	for range 2 {
		want(3, "News: an update is held", "robots.txt", "Your copy is as it was.")
	}
}
