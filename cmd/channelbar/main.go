// Command channelbar keeps offline copies of sites, feeds and channels, and checks and converts Active Channel files.
package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"
	_ "time/tzdata" // for --zone on systems without a zone database

	"github.com/alecthomas/kong"
	"github.com/willabides/kongplete"

	"github.com/channelbar/channelbar/cdfcore/lint"
)

type commands struct {
	Check    checkCommand    `cmd:"" help:"Report the faults in channel files, and repair them."`
	Fmt      formatCommand   `cmd:"" help:"Lay channel files out in the canonical way."`
	Inspect  inspectCommand  `cmd:"" help:"Print a file's model and diagnostics as JSON."`
	Schedule scheduleCommand `cmd:"" help:"Print a channel's next update windows."`
	Explain  explainCommand  `cmd:"" help:"Explain a rule, or list them all."`

	serveCommands
	crawlCommands
	historyCommands
	searchCommands
	convertCommands

	Completion completionCommand `cmd:"" help:"Print the line that makes a shell complete commands and flags."`
	Version    kong.VersionFlag  `help:"Print the version."`
}

// exitStatus ends the program without a further message.
type exitStatus int

const (
	foundFaults exitStatus = 1
	couldNotRun exitStatus = 2
)

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// The first signal asks the command to finish; a second one ends it.
	context.AfterFunc(ctx, stop)

	parser := kong.Must(&commands{},
		kong.Name("channelbar"),
		kong.Description("Keeps offline copies of sites, feeds and channels fresh. Checks and converts Active Channel (CDF) files."),
		kong.Vars{"version": "channelbar " + version()},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.BindTo(ctx, (*context.Context)(nil)),
	)
	kongplete.Complete(parser)
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := parser.Parse(args)
	if err != nil {
		complain(fmt.Errorf("%w (see channelbar --help)", err))
		return int(couldNotRun)
	}
	out := bufio.NewWriterSize(os.Stdout, 64<<10)
	err = errors.Join(command.Run(out), out.Flush())
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	if err != nil {
		complain(err)
		return int(couldNotRun)
	}
	return 0
}

// version is the module's: Go takes it from the tag or the commit that the program was built at.
func version() string {
	if info, known := debug.ReadBuildInfo(); known && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// complain prints an error, which may quote a file or a server, without letting it drive the terminal.
func complain(err error) {
	for line := range strings.SplitSeq(err.Error(), "\n") {
		fmt.Fprintln(os.Stderr, "channelbar:", lint.Printable(line))
	}
}
