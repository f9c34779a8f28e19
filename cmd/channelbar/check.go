package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/channelbar/channelbar/cdfcore/lint"
	"github.com/channelbar/channelbar/native/online"
)

// ruleFlags choose the rules that apply.
type ruleFlags struct {
	Profile []string `placeholder:"NAME" help:"Also check for: ie4, netcaster, xml, guide."`
}

func (f ruleFlags) options() (lint.Options, error) {
	profiles, err := lint.ParseProfiles(f.Profile...)
	return lint.Options{Profiles: profiles, Now: time.Now()}, err
}

type checkCommand struct {
	Files []string `arg:"" name:"file" help:"Files, folders of .cdf files, URLs, or - for standard input."`
	readFlags
	ruleFlags
	Fix bool `help:"Apply the repairs that are certain, and report what is left. --diff and --out imply it."`
	rewriteFlags
	Online bool   `help:"Also visit the site: dead links, the media type, logo sizes and the download's weight."`
	JSON   bool   `name:"json" help:"The same as --format json."`
	Format string `enum:"text,json,github" default:"text" help:"How to print: text, json, or github for annotations."`
}

func (c *checkCommand) Run(ctx context.Context, out *bufio.Writer) error {
	options, err := c.options()
	if err != nil {
		return err
	}
	inputs, err := findInputs(c.Files)
	if err != nil {
		return err
	}
	c.Fix = c.Fix || c.Diff || c.Out != ""
	printer := c.printer(out, inputs)
	rewriter := c.rewriter(out, inputs, true)
	var total tally
	for _, in := range inputs {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := c.check(ctx, in, options, rewriter, printer, &total); err != nil {
			total.unreadable++
			out.Flush()
			complain(err)
		}
	}
	if err := printer.finish(total); err != nil {
		return err
	}
	switch {
	case total.unreadable > 0:
		return couldNotRun
	case total.bySeverity[lint.Error] > 0:
		return foundFaults
	}
	return nil
}

// printer writes to standard error when standard output carries a diff or a repaired file.
func (c *checkCommand) printer(out io.Writer, inputs []input) diagnosticPrinter {
	terminal := os.Stdout
	if c.Diff || c.Fix && c.Out == "" && slices.ContainsFunc(inputs, func(in input) bool { return !in.isFile() }) {
		out, terminal = os.Stderr, os.Stderr
	}
	switch {
	case c.JSON || c.Format == "json":
		return &jsonPrinter{out: out}
	case c.Format == "github":
		return githubPrinter{out}
	}
	return newTextPrinter(out, terminal)
}

func (c *checkCommand) check(ctx context.Context, in input, options lint.Options, rewriter *rewriter, printer diagnosticPrinter, total *tally) error {
	file, err := c.load(ctx, in)
	if err != nil {
		return err
	}
	doc := file.Document
	if c.Fix {
		fixed, repairs := lint.FixAll(doc, options)
		// Undecodable bytes are themselves reported as an error, which says more than a failure to run.
		if len(doc.Encoding.Undecodable) > 0 && len(repairs) > 0 {
			complain(rewriter.rewrite(file, fixed.Text))
			fixed, repairs = doc, nil
		}
		if err := rewriter.rewrite(file, fixed.Text); err != nil {
			return err
		}
		if !c.Diff {
			doc = fixed
			total.addRepairs(repairs)
		}
	}
	if c.Online && doc.Channel != nil {
		if options.Live, err = online.Visit(ctx, doc, file.address); err != nil {
			return fmt.Errorf("%s: %w", in, err)
		}
	}
	diagnostics := lint.Check(doc, options)
	total.add(diagnostics)
	printer.print(in.String(), doc.Text, diagnostics)
	return nil
}

// tally counts places, so that a folded diagnostic counts for each of its repeats.
type tally struct {
	files, faultyFiles, unreadable int
	repaired, fixable              int
	bySeverity                     map[lint.Severity]int
	filesByRule                    map[string]int
}

func (t *tally) add(diagnostics []lint.Diagnostic) {
	if t.files++; t.bySeverity == nil {
		t.bySeverity, t.filesByRule = map[lint.Severity]int{}, map[string]int{}
	}
	if lint.HasError(diagnostics) {
		t.faultyFiles++
	}
	seen := map[string]bool{}
	for _, d := range diagnostics {
		t.bySeverity[d.Severity] += 1 + len(d.Repeats)
		if d.Fix != nil {
			t.fixable += 1 + len(d.Repeats)
		}
		if !seen[d.Rule] && d.Severity != lint.Note {
			seen[d.Rule] = true
			t.filesByRule[d.Rule]++
		}
	}
}

func (t *tally) addRepairs(repairs []lint.Diagnostic) {
	for _, d := range repairs {
		t.repaired += 1 + len(d.Repeats)
	}
}
