package main

import (
	"bufio"
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"

	"golang.org/x/term"

	"github.com/channelbar/channelbar/cdfcore/api"
	"github.com/channelbar/channelbar/internal/site"
	"github.com/channelbar/channelbar/native/serve"
)

type serveCommands struct {
	Serve  serveCommand  `cmd:"" help:"Run an instance that keeps copies fresh, with the reader, guide and previewer."`
	Backup backupCommand `cmd:"" help:"Copy an instance's data folder, even while it runs."`
}

type dataFlag struct {
	Data string `placeholder:"DIR" env:"CHANNELBAR_DATA" help:"The data folder. Default: channelbar in your user's data folder."`
}

func (f dataFlag) folder() (string, error) {
	if f.Data != "" {
		return f.Data, nil
	}
	base, err := userDataFolder()
	if err != nil {
		return "", fmt.Errorf("name a data folder with --data: %w", err)
	}
	return filepath.Join(base, "channelbar"), nil
}

func userDataFolder() (string, error) {
	switch runtime.GOOS {
	case "darwin":
		return os.UserConfigDir()
	case "windows":
		// This is LocalAppData, which is not copied from machine to machine.
		return os.UserCacheDir()
	}
	if base := os.Getenv("XDG_DATA_HOME"); base != "" {
		return base, nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "share"), err
}

type serveCommand struct {
	Listen string `default:"127.0.0.1:8787" env:"CHANNELBAR_LISTEN" help:"The address to listen on."`
	dataFlag
	LogLevel  slog.Level `default:"info" env:"CHANNELBAR_LOG_LEVEL" help:"debug, which logs every request, info, warn or error."`
	LogFormat string     `default:"text" enum:"text,json" env:"CHANNELBAR_LOG_FORMAT" help:"text or json."`
}

func (serveCommand) Help() string {
	return "Settings such as OWNER_TOKEN, PUBLIC_URL, PUBLIC_HOSTS and ALLOW_LOCAL_CHANNELS come from the environment: see docs/serve.md."
}

func (c *serveCommand) Run(ctx context.Context, out *bufio.Writer) error {
	folder, err := c.folder()
	if err != nil {
		return err
	}
	variables := map[string]string{}
	for _, pair := range os.Environ() {
		name, value, _ := strings.Cut(pair, "=")
		variables[name] = value
	}
	levels := &slog.HandlerOptions{Level: c.LogLevel}
	log := slog.New(slog.NewTextHandler(os.Stderr, levels))
	if c.LogFormat == "json" {
		log = slog.New(slog.NewJSONHandler(os.Stderr, levels))
	}
	slog.SetDefault(log)
	// A server shares its machine, and a busy one's heap would otherwise grow to twice what it uses.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(50)
	}
	return serve.Run(ctx, serve.Options{Listen: c.Listen, Data: folder, Variables: variables, Log: log, Ready: func(running serve.Running) {
		greet(out, running, folder)
		_ = out.Flush()
	}})
}

// greet shows the token only at the first start and on a terminal, to keep it out of a service's log.
func greet(out *bufio.Writer, running serve.Running, folder string) {
	fmt.Fprintf(out, "Channelbar is running at %s/ and keeps its data in %s\n\n", running.Origin, folder)
	switch {
	case !running.HasPages:
		fmt.Fprintf(out, "Only the API and the copies are served. %s\n", api.Sentence(site.ErrNoPages.Error()))
	case running.TokenFile != "" && (running.NewToken || term.IsTerminal(int(os.Stdout.Fd()))):
		fmt.Fprintf(out, "Sign in as the owner:\n  %s/signin.html#token=%s\n", running.Origin, running.Token)
	default:
		fmt.Fprintf(out, "Sign in as the owner:\n  %s/signin.html\n", running.Origin)
	}
	if running.TokenFile != "" {
		fmt.Fprintf(out, "The owner's token is in %s\n", running.TokenFile)
	}
	if running.NeedsTLS {
		fmt.Fprintln(out, "\nSigning in from another machine needs TLS: put a proxy with HTTPS in front, and set PUBLIC_URL to its address.")
	}
}

type backupCommand struct {
	Out string `arg:"" placeholder:"DIR" help:"A new folder. To restore, serve it with --data."`
	dataFlag
}

func (c *backupCommand) Run(ctx context.Context, out *bufio.Writer) error {
	folder, err := c.folder()
	if err != nil {
		return err
	}
	if err := serve.Backup(ctx, folder, c.Out); err != nil {
		return err
	}
	fmt.Fprintf(out, "Copied %s to %s. To restore it, run channelbar serve with that folder as --data.\n", folder, c.Out)
	return nil
}
