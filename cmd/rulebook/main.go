// Command rulebook prints the rule reference, made from the rules themselves: as Markdown for
// docs/rules.md, or as the site's rules.html.
package main

import (
	_ "embed"
	"html"
	htmltemplate "html/template"
	"io"
	"log"
	"os"
	"regexp"
	"strings"
	"text/template"

	"github.com/channelbar/channelbar/cdfcore/lint"
)

var (
	//go:embed rules.md.tmpl
	markdownTemplate string
	//go:embed rules.html.tmpl
	pageTemplate string

	codeSpan = regexp.MustCompile("`([^`]*)`")
)

type group struct {
	Heading string
	Rules   []*lint.Rule
}

func groups() (list []group) {
	for _, rule := range lint.Rules {
		if len(list) == 0 || list[len(list)-1].Heading != rule.Group {
			list = append(list, group{Heading: rule.Group})
		}
		last := &list[len(list)-1]
		last.Rules = append(last.Rules, rule)
	}
	return list
}

var functions = map[string]any{
	"example": lint.ShowExample,
	"anchor":  strings.NewReplacer(" ", "-", ",", "").Replace,
	"lower":   strings.ToLower,
	// The build puts the site's header in this comment's place. Written in the template, it would be dropped.
	"header": func() htmltemplate.HTML { return "<!-- header.html -->" },
	"withCode": func(text string) htmltemplate.HTML {
		return htmltemplate.HTML(codeSpan.ReplaceAllString(html.EscapeString(text), "<code>$1</code>"))
	},
}

func writeMarkdown(out io.Writer) error {
	return template.Must(template.New("").Funcs(functions).Parse(markdownTemplate)).Execute(out, groups())
}

func writePage(out io.Writer) error {
	return htmltemplate.Must(htmltemplate.New("").Funcs(functions).Parse(pageTemplate)).Execute(out, groups())
}

func main() {
	write := map[string]func(io.Writer) error{"markdown": writeMarkdown, "html": writePage}[strings.Join(os.Args[1:], " ")]
	if write == nil {
		log.Fatal("usage: rulebook markdown|html")
	}
	if err := write(os.Stdout); err != nil {
		log.Fatal(err)
	}
}
