package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/natefinch/atomic"
)

// rewriteFlags are the ways to change files that leave the originals alone.
type rewriteFlags struct {
	Diff bool   `xor:"destination" help:"Print the changes as a diff, and write nothing."`
	Out  string `xor:"destination" placeholder:"DIR" help:"Write the files into this folder, and leave the originals alone."`
}

// rewriter sends each file's new text where the flags ask.
type rewriter struct {
	rewriteFlags
	out     io.Writer
	inPlace bool
	// originals and written guard against one file's result landing on another file.
	originals, written map[string]bool
}

func (f rewriteFlags) rewriter(out io.Writer, inputs []input, inPlace bool) *rewriter {
	r := &rewriter{rewriteFlags: f, out: screened(out), inPlace: inPlace, originals: map[string]bool{}, written: map[string]bool{}}
	for _, in := range inputs {
		if f.Out != "" && in.isFile() {
			r.originals[realPath(in.name)] = true
		}
	}
	return r
}

// realPath follows links, so that replacing a file keeps the links to it.
func realPath(name string) string {
	if absolute, err := filepath.Abs(name); err == nil {
		name = absolute
	}
	if target, err := filepath.EvalSymlinks(name); err == nil {
		return target
	}
	return name
}

func (r *rewriter) rewrite(file *loaded, text string) error {
	data := file.data
	if text != file.Text {
		var err error
		if data, err = file.Encoding.Encode(text); err != nil {
			return fmt.Errorf("%s was left alone: %w. Name its encoding with --encoding", file.input, err)
		}
	}
	switch {
	case r.Diff:
		before, after := string(file.data), string(data)
		remote := isURL(file.name)
		if remote || strings.HasPrefix(file.Encoding.Name, "utf-16") {
			before, after = file.Text, text
		}
		diff := udiff.Unified(file.String(), file.String(), before, after)
		// A remote file's diff is only ever read, perhaps through a pager or in a log.
		if remote {
			diff = printableLines(diff)
		}
		_, err := io.WriteString(r.out, diff)
		return err
	case r.Out != "":
		return r.writeCopy(file, data)
	case !r.inPlace || !file.isFile():
		_, err := r.out.Write(data)
		return err
	case text == file.Text:
		return nil
	}
	return atomic.WriteFile(realPath(file.name), bytes.NewReader(data))
}

func (r *rewriter) writeCopy(file *loaded, data []byte) error {
	name := filepath.Join(r.Out, file.relative)
	if !file.isFile() {
		name = filepath.Join(r.Out, "channel.cdf")
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	switch target := realPath(name); {
	case r.originals[target]:
		return fmt.Errorf("%s: --out would overwrite the original %s; choose another folder", file.input, name)
	case r.written[target]:
		return fmt.Errorf("%s: another file of that name has already been written to %s", file.input, name)
	}
	// A new file gets the usual permissions, which the replacement then keeps.
	placeholder, err := os.OpenFile(name, os.O_CREATE|os.O_WRONLY, 0o666)
	if err != nil {
		return err
	}
	placeholder.Close()
	r.written[realPath(name)] = true
	return atomic.WriteFile(realPath(name), bytes.NewReader(data))
}
