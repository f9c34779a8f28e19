package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"runtime"
	"time"

	"golang.org/x/term"

	"github.com/channelbar/channelbar/internal/site"
	"github.com/channelbar/channelbar/native"
)

type openCommand struct {
	Dir       string `arg:"" help:"A folder that crawl made."`
	Port      uint16 `help:"The port to listen on, at 127.0.0.1. Default: any that is free."`
	NoBrowser bool   `help:"Only print the address."`
}

func (c *openCommand) Run(ctx context.Context, out *bufio.Writer) error {
	folder, err := native.OpenFolder(c.Dir)
	if err != nil {
		return explainNoCopy(err)
	}
	pages, err := site.Open()
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", c.Port))
	if err != nil {
		return fmt.Errorf("%w (name another with --port)", err)
	}
	shown, err := newShownFolder(folder, pages)
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	address := "http://" + listener.Addr().String() + "/reader.html?token="
	fmt.Fprintf(out, "%s%s\n", address, shown.token)
	if err := out.Flush(); err != nil {
		return errors.Join(err, listener.Close())
	}
	tell("The folder is shown at that address, to this machine alone, until you press Ctrl-C.")
	if !c.NoBrowser && term.IsTerminal(int(os.Stdout.Fd())) {
		startBrowser(address + shown.launchToken)
	}
	// A failure here is met again, and reported, by the first search.
	go func() { _ = shown.index.update(ctx, folder, false) }()

	web := &http.Server{Handler: shown, ReadHeaderTimeout: 20 * time.Second}
	defer context.AfterFunc(ctx, func() { _ = web.Close() })()
	if err := web.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// startBrowser may fail quietly, as the address has been printed.
func startBrowser(address string) {
	command := exec.Command("xdg-open", address)
	switch runtime.GOOS {
	case "darwin":
		command = exec.Command("open", address)
	case "windows":
		command = exec.Command("rundll32", "url.dll,FileProtocolHandler", address)
	}
	go func() { _ = command.Run() }()
}
