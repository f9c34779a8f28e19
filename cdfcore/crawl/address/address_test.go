package address_test

import (
	"net/netip"
	"strings"
	"testing"

	"github.com/channelbar/channelbar/cdfcore/crawl/address"
	"github.com/channelbar/channelbar/cdfcore/snapshot"
	"github.com/channelbar/channelbar/cdfcore/weburl"
)

func onHost(t *testing.T, host string) weburl.URL {
	t.Helper()
	u, err := weburl.Parse("http://" + host + "/")
	if err != nil {
		t.Fatal(host, err)
	}
	return u
}

func TestWhichHostsAreOpen(t *testing.T) {
	for _, test := range []struct {
		hosts             string
		always, asChannel bool
	}{
		{"a.test localhost.a.test 8.8.8.8 172.32.0.1 [2606:4700::1] [64:ff9b::808:808]", true, true},
		{`localhost LOCALHOST. a.localhost 127.0.0.1 127.1 2130706433 0x7f.0.0.1 0177.0.0.1 [::1] [::ffff:127.0.0.1]
			10.0.0.1 172.16.0.1 192.168.0.1 100.64.0.1 [fd12::1] [64:ff9b::a00:1] [2002:a00:1::] intranet printer.local db.internal`, false, true},
		{"169.254.1.1 [fe80::1] [::ffff:169.254.1.1] [64:ff9b::a9fe:101] 0.0.0.0 0 [::] [::10.0.0.1] 224.0.0.1 255.255.255.255", false, false},
	} {
		for _, host := range strings.Fields(test.hosts) {
			u := onHost(t, host)
			for name, guard := range map[string]address.Guard{
				"by default":          address.Policy{}.For(u),
				"for another channel": address.Policy{AllowLocal: true}.For(onHost(t, "127.9.9.9")),
			} {
				if open := guard.Check(u, false) == ""; open != test.always {
					t.Errorf("%s is open %s: %v", host, name, open)
				}
			}
			if open := (address.Policy{AllowLocal: true}).For(u).Check(u, true) == ""; open != test.asChannel {
				t.Errorf("%s is open as a local channel: %v", host, open)
			}
		}
	}
}

func TestDialJudgesWhereANameLeads(t *testing.T) {
	guard := address.Policy{AllowLocal: true}.For(onHost(t, "wiki.a.test:8080"))
	for _, test := range []struct {
		name, addr string
		want       bool
	}{
		{"Wiki.a.test.", "10.0.0.1", true},
		{"wiki.a.test", "fe80::1%eth0", false},
		{"b.test", "10.0.0.1", false},
		{"b.test", "::ffff:127.0.0.1", false},
		{"b.test", "8.8.8.8", true},
	} {
		if got := guard.AllowsDial(test.name, netip.MustParseAddr(test.addr)); got != test.want {
			t.Errorf("%s at %s: %v", test.name, test.addr, got)
		}
	}
}

func TestHosts(t *testing.T) {
	hosts := address.ParseHosts(" A.test,*.b.test  c.test:8080,\nhttps://d.test/news/ , bücher.test, [oops")
	guard := address.Policy{Restricted: true, Hosts: hosts}.For(onHost(t, "a.test"))
	for want, list := range map[snapshot.Reason]string{
		"":                            "a.test a.test.:81 x.y.b.test c.test:8080 d.test xn--bcher-kva.test",
		snapshot.ReasonHostNotAllowed: "www.a.test b.test xb.test c.test a.test.e.test a.test@e.test",
	} {
		for _, host := range strings.Fields(list) {
			if u := onHost(t, host); guard.Check(u, true) != want || guard.Check(u, false) != "" {
				t.Errorf("%s: %q as a page and %q as an image", host, guard.Check(u, true), guard.Check(u, false))
			}
		}
	}
	if u := onHost(t, "e.test"); !address.ParseHosts("*").Allows(u) || address.ParseHosts("").Allows(u) {
		t.Error(`"*" must allow every host, and an empty list none`)
	}
}

func TestAVisitorReachesOnlyTheLocalAddressesThatAreListed(t *testing.T) {
	channel, otherPort := onHost(t, "nas:8080"), onHost(t, "nas:22")
	for list, want := range map[string][2]bool{"*": {}, "* nas:8080": {true, false}, "nas": {true, true}} {
		guard := address.Policy{AllowLocal: true, Restricted: true, Hosts: address.ParseHosts(list)}.For(channel)
		if got := [2]bool{guard.Check(channel, true) == "", guard.Check(otherPort, false) == ""}; got != want {
			t.Errorf("with %q, the channel and an image on another port are open: %v", list, got)
		}
	}
}
