package update

import (
	"errors"
	"net/url"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/cdfcore/weburl"
	"github.com/channelbar/channelbar/wasm/reader/internal/instance"
)

// ErrUnreadable is what Reader.Fetch answers when the browser learns only that it got nothing.
var ErrUnreadable = errors.New("the site cannot be reached, or does not let other sites read it (CORS). " +
	"Its publisher can allow that with the header Access-Control-Allow-Origin: *")

// Credentials are for a channel that asks for a login. They go to the instance, and are not kept on the device.
type Credentials struct{ Username, Password string }

// Given reports whether there are any.
func (c Credentials) Given() bool { return c != Credentials{} }

// Found is what could be learnt of a channel before subscribing.
type Found struct {
	// URL is the channel's own address, which for a page is that of the channel or feed it names.
	// It is empty when the address given is not a web address.
	URL         string
	Credentials Credentials
	// Channel is nil when it could not be read; Problem then says why.
	Channel *cdfcore.Channel
	Problem error
	// About says whether the instance would carry the channel; Carried is set if it does already.
	About   api.Instance
	Carried *api.Status

	// unfetched is set when the instance tried to fetch the channel, and failed.
	unfetched bool
	// readHere is set when the browser has read it from its site.
	readHere bool
}

// CanCopy reports whether the instance has, or would make, a copy of the channel.
func (f Found) CanCopy() bool { return f.Carried != nil || f.maySubscribe() }

// CanKeep reports whether it can be kept offline, by the instance's copy or by the browser's own.
func (f Found) CanKeep() bool { return f.CanCopy() || f.readHere }

// WantsLogin reports whether the channel, or its site, asks for a name and password.
func (f Found) WantsLogin() bool {
	problem, refused := errors.AsType[*api.Problem](f.Problem)
	return refused && problem.NeedsLogin || f.Channel != nil && f.Channel.Login != nil
}

func (f Found) maySubscribe() bool { return f.About.MaySubscribe != nil && *f.About.MaySubscribe }

func (f Found) request() api.Subscribe {
	return api.Subscribe{URL: f.URL, Username: f.Credentials.Username, Password: f.Credentials.Password}
}

// Find reads a channel from the instance if it carries it, through the instance if it may fetch
// it, and otherwise straight from its site.
func (r *Reader) Find(address string, credentials Credentials) Found {
	found := parseAddress(address, credentials)
	if found.URL == "" {
		return found
	}
	r.askInstance(&found)
	return r.complete(found)
}

// parseAddress takes the login out of an address.
func parseAddress(address string, credentials Credentials) Found {
	parsed, err := weburl.Parse(address)
	if err != nil || !parsed.IsWeb() {
		return Found{Problem: errors.New("that is not an address that starts with http:// or https://")}
	}
	if inURL, err := url.Parse(parsed.String()); err == nil && !credentials.Given() {
		credentials.Username = inURL.User.Username()
		credentials.Password, _ = inURL.User.Password()
	}
	return Found{URL: parsed.WithoutUserinfo().WithoutFragment().String(), Credentials: credentials}
}

// complete reads the channel, once the instance has been asked about it.
func (r *Reader) complete(found Found) Found {
	if found.Problem != nil {
		return found
	}
	if found.Carried != nil && found.Carried.Snapshot != "" {
		if model, err := r.Instance.Model(found.Carried.ID); err == nil {
			found.Channel = model.Channel
			return found
		}
	}
	document, address, err := r.read(&found)
	if err == nil {
		err = document.Usable()
	}
	if err != nil {
		found.Problem = err
		return found
	}
	found.Channel = document.Channel
	if address != found.URL {
		// Credentials were given for one site, and must not follow a page's link to another.
		if !sameOrigin(address, found.URL) {
			found.Credentials = Credentials{}
		}
		found.URL = address
		r.askInstance(&found)
	}
	return found
}

func sameOrigin(a, b string) bool {
	first, errFirst := weburl.Parse(a)
	second, errSecond := weburl.Parse(b)
	return errFirst == nil && errSecond == nil && first.Origin() == second.Origin()
}

// askInstance treats an instance that does not answer as an absent one, since the browser can read a channel alone.
func (r *Reader) askInstance(found *Found) {
	var err error
	found.Carried = nil
	if found.About, err = r.Instance.About(found.URL); err != nil {
		found.About = api.Instance{Reason: err.Error()}
	}
	if instance.RetryAfter(err) > 0 {
		found.Problem = err
	}
	if !found.About.Owner {
		// An instance takes a login from nobody else, and a subscription with one is removed for anyone else.
		found.Credentials = Credentials{}
	}
	if !found.About.Worker {
		return
	}
	list, err := r.Instance.Carrying(found.URL)
	if instance.RetryAfter(err) > 0 {
		found.Problem = err
	}
	for _, status := range list.Channels {
		if status.Public && found.Credentials.Given() {
			continue
		}
		// Of a channel that is there twice, the public copy is the one that signing out leaves alone.
		if found.Carried == nil || status.Public {
			found.Carried = &status
		}
	}
}

func (r *Reader) read(found *Found) (document *cdfcore.Document, address string, err error) {
	var refusal error
	if found.maySubscribe() {
		var text string
		if text, address, refusal = r.Instance.Preview(found.request()); refusal == nil {
			document, err = cdfcore.ReadText(text, cdfcore.Options{URL: address})
			return document, address, err
		}
		if instance.RetryAfter(refusal) > 0 {
			return nil, "", refusal
		}
		found.unfetched = true
	}
	document, address, err = r.Fetch(found.URL)
	switch {
	case err == nil:
		found.readHere = true
	case refusal != nil:
		// The instance saw the site's answer, where a browser often learns only that it may not.
		err = refusal
	case found.About.Worker && found.About.Reason != "" && errors.Is(err, ErrUnreadable):
		err = errors.New(api.Sentence(found.About.Reason) + " Nor can this browser read it from its site")
	}
	return document, address, err
}
