package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/term"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/lint"
	"github.com/channelbar/channelbar/native"
)

const passwordVariable = "CHANNELBAR_PASSWORD"

// needsLogin covers both a protected channel file and a public one whose pages are protected.
func needsLogin(outcome *native.Outcome, err error) bool {
	if failed, ok := errors.AsType[*native.UpdateError](err); ok {
		return failed.Status.NeedsLogin
	}
	return err == nil && outcome.Status.NeedsLogin
}

// askForLogin asks on the terminal for what the options lack. A channel that publishes a name and
// password in its LOGIN has those offered as the defaults.
func askForLogin(ctx context.Context, url string, options *native.Options) error {
	keyboard := int(os.Stdin.Fd())
	if !term.IsTerminal(keyboard) && options.Username != "" {
		return fmt.Errorf("to log in as %s, set %s", options.Username, passwordVariable)
	} else if !term.IsTerminal(keyboard) {
		return errors.New("to log in, give --user NAME and set " + passwordVariable)
	}
	var published cdfcore.Login
	if options.Username == "" {
		published = publishedLogin(ctx, url)
	}
	before, err := term.MakeRaw(keyboard)
	if err != nil {
		return err
	}
	defer func() { _ = term.Restore(keyboard, before) }()
	terminal := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{os.Stdin, os.Stderr}, prompt("Name", lint.Printable(published.User)))

	if options.Username == "" {
		name, err := terminal.ReadLine()
		if err != nil {
			return errors.New("no name was given")
		}
		options.Username = cmp.Or(name, published.User)
	}
	hint := ""
	if published.Password != "" {
		hint = "the channel's own"
	}
	password, err := terminal.ReadPassword(prompt("Password", hint))
	if err != nil {
		return errors.New("no password was given")
	}
	options.Password = cmp.Or(password, published.Password)
	return nil
}

func prompt(what, preset string) string {
	if preset == "" {
		return what + ": "
	}
	return fmt.Sprintf("%s [%s]: ", what, preset)
}

// publishedLogin is empty when the channel file is itself behind the login, or offers nothing.
func publishedLogin(ctx context.Context, url string) cdfcore.Login {
	file, err := readFlags{}.load(ctx, input{name: url})
	if err != nil || file.Channel == nil || file.Channel.Login == nil {
		return cdfcore.Login{}
	}
	return *file.Channel.Login
}
