// Package serve runs the application on an ordinary machine, with its data in one folder. docs/serve.md describes it.
package serve

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/channelbar/channelbar/internal/server"
	"github.com/channelbar/channelbar/internal/settings"
	"github.com/channelbar/channelbar/internal/site"
	"github.com/channelbar/channelbar/native/serve/internal/data"
)

// shutdownTimeout is how long answers that have begun may take to end.
const shutdownTimeout = 5 * time.Second

// Options say where an instance listens and keeps its data.
type Options struct {
	Listen, Data string
	// Variables are the settings, as in the environment.
	Variables map[string]string
	Log       *slog.Logger
	// Ready is called once requests are being answered.
	Ready func(Running)
}

// Running describes an instance to whoever started it.
type Running struct {
	// Origin is where its owner opens it.
	Origin string
	// TokenFile is empty if the token was a setting.
	Token, TokenFile string
	NewToken         bool
	HasPages         bool
	// NeedsTLS says that other machines reach it over plain HTTP, where nobody can sign in.
	NeedsTLS bool
}

// Backup copies a data folder as it is at one moment, whether or not an instance is running on it.
func Backup(ctx context.Context, dir, out string) error { return data.Backup(ctx, dir, out) }

// Run serves until the context ends, and then shuts down with every update checkpointed.
func Run(ctx context.Context, options Options) (err error) {
	variable := func(name string) string { return strings.TrimSpace(options.Variables[name]) }
	origins, originsErr := readOrigins(options.Listen, variable("PUBLIC_URL"), variable("TRUSTED_PROXIES"))
	smtp, smtpErr := parseSMTP(variable("SMTP_URL"))
	_, settingsErr := settings.ReadNative(options.Variables)
	pages, pagesErr := site.Open()
	if errors.Is(pagesErr, site.ErrNoPages) {
		pagesErr = nil
	}
	if err := errors.Join(originsErr, smtpErr, settingsErr, pagesErr); err != nil {
		return err
	}

	folder, err := data.Open(options.Data)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, folder.Close()) }()
	listener, err := net.Listen("tcp", options.Listen)
	if err != nil {
		return fmt.Errorf("%w (name another address with --listen)", err)
	}
	defer listener.Close()
	running := describe(listener.Addr().(*net.TCPAddr), origins)
	running.HasPages = pages != nil
	config, err := withToken(options.Variables, folder, &running)
	if err != nil {
		return err
	}

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	host := &host{ctx: ctx, app: server.New(config), folder: folder, log: options.Log, site: pages, smtp: smtp}
	if err := host.start(); err != nil {
		return err
	}
	web := &http.Server{
		Handler:           handler{host, origins, server.Serves},
		ReadHeaderTimeout: 20 * time.Second, ReadTimeout: 2 * time.Minute, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
		ErrorLog: slog.NewLogLogger(options.Log.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(listener) }()
	options.Log.Info("listening", "address", listener.Addr().String(), "data", options.Data)
	options.Ready(running)

	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	stop()
	patience, cancel := context.WithTimeout(context.Background(), shutdownTimeout)
	defer cancel()
	if web.Shutdown(patience) != nil {
		_ = web.Close()
	}
	host.alarms.wait()
	options.Log.Info("stopped")
	return err
}

// withToken reads the settings, with the folder's token unless they have one.
func withToken(variables map[string]string, folder *data.Folder, running *Running) (config *settings.Settings, err error) {
	if running.Token = strings.TrimSpace(variables["OWNER_TOKEN"]); running.Token == "" {
		running.TokenFile = folder.TokenPath()
		if running.Token, running.NewToken, err = folder.Token(); err != nil {
			return nil, err
		}
	}
	if err := settings.CheckToken(running.Token); err != nil {
		return nil, err
	}
	all := map[string]string{}
	maps.Copy(all, variables)
	all["OWNER_TOKEN"] = running.Token
	return settings.ReadNative(all)
}

func describe(listening *net.TCPAddr, origins origins) Running {
	if public := origins.public; public != nil {
		return Running{Origin: public.String(), NeedsTLS: public.Scheme == "http" && !isLoopbackName(public.Hostname())}
	}
	reached := *listening
	if reached.IP.IsUnspecified() {
		reached.IP = net.IPv4(127, 0, 0, 1)
	}
	return Running{Origin: (&url.URL{Scheme: "http", Host: reached.String()}).String(), NeedsTLS: !listening.IP.IsLoopback()}
}
