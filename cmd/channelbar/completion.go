package main

import "bufio"

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

func (completionCommand) Help() string {
	return `In ~/.bashrc or ~/.zshrc: eval "$(channelbar completion bash)", or zsh. For fish: channelbar completion fish | source`
}

// The shell calls the program itself, with COMP_LINE set, and offers file names where that has nothing to offer.
var completionScripts = map[string]string{
	"bash": "complete -o default -C channelbar channelbar\n",
	"zsh":  "autoload -U +X bashcompinit && bashcompinit\ncomplete -o default -C channelbar channelbar\n",
	"fish": "complete -c channelbar -a '(COMP_LINE=(commandline -cp) channelbar)'\n",
}

func (c *completionCommand) Run(out *bufio.Writer) error {
	_, err := out.WriteString(completionScripts[c.Shell])
	return err
}
