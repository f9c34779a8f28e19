package lint

import (
	"slices"
	"time"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/schedule"
	"github.com/channelbar/channelbar/cdfcore/syntax"
	"github.com/channelbar/channelbar/cdfcore/vocabulary"
)

// Options say what to check a file against. The zero value will do.
type Options struct {
	Profiles []Profile
	// Now is the date by which schedules run out. While it is zero, they never do.
	Now time.Time
	// Live is what was seen on the site itself, or nil.
	Live *Live
}

// Check reports the file's faults, in the order in which they first occur.
func Check(doc *cdfcore.Document, options Options) []Diagnostic {
	c := checker{Document: doc, Options: options, findings: map[*Rule][]*finding{}, intended: map[unknownName]string{}}
	c.run(rulesFor(options.Profiles))
	return c.diagnostics()
}

type checker struct {
	*cdfcore.Document
	Options
	// rule is the one that is running, and last its latest finding.
	rule     *Rule
	last     *finding
	findings map[*Rule][]*finding
	intended map[unknownName]string
	parsed   parsedURL
	// schedule is the last one that the rules asked about.
	schedule        *schedule.Schedule
	scheduleElement *syntax.Element
}

// ruleTable has the rules that apply, sorted by what they look at.
type ruleTable struct {
	problem             [syntax.ProblemKindCount]*Rule
	file, node, unusual []*Rule
	element             [][]*Rule
	attribute           [vocabulary.TypeCount][]*Rule
}

var defaultRules = newRuleTable(nil)

func rulesFor(profiles []Profile) *ruleTable {
	if len(profiles) == 0 {
		return defaultRules
	}
	return newRuleTable(profiles)
}

func newRuleTable(profiles []Profile) *ruleTable {
	table := &ruleTable{element: make([][]*Rule, len(vocabulary.Elements))}
	for _, rule := range Rules {
		switch {
		case rule.Profile != "" && !slices.Contains(profiles, rule.Profile):
		case rule.problem != 0:
			table.problem[rule.problem] = rule
		case rule.file != nil:
			table.file = append(table.file, rule)
		case rule.node != nil:
			table.node = append(table.node, rule)
		case rule.unusual != nil:
			table.unusual = append(table.unusual, rule)
		case rule.attribute != nil:
			for _, valueType := range rule.types {
				table.attribute[valueType] = append(table.attribute[valueType], rule)
			}
		default:
			for i, def := range vocabulary.Elements {
				if rule.names == nil || slices.Contains(rule.names, def.Name) {
					table.element[i] = append(table.element[i], rule)
				}
			}
		}
	}
	return table
}

func (c *checker) run(rules *ruleTable) {
	if c.Channel == nil {
		c.rule = notAChannel
		c.rule.file(c)
		return
	}
	for _, problem := range c.Tree.Problems {
		if c.rule = rules.problem[problem.Kind]; c.rule != nil {
			c.report(problem.Span, c.rule.message, problem.Subject)
			c.fix(problem.Repair...)
		}
	}
	for _, c.rule = range rules.file {
		c.rule.file(c)
	}
	c.checkElement(rules, c.Tree.Root)
	for node := range c.Channel.All {
		for _, c.rule = range rules.node {
			c.rule.node(c, node)
		}
	}
}

func (c *checker) checkElement(rules *ruleTable, e *syntax.Element) {
	if e.Def == nil || e.Def.Dialect != vocabulary.Final {
		for _, c.rule = range rules.unusual {
			c.rule.unusual(c, e, nil)
		}
		// What an unknown element holds is its own affair.
		if e.Def == nil || e.Def.Dialect == vocabulary.Tolerated {
			return
		}
	}
	for _, c.rule = range rules.element[e.Def.Index] {
		c.rule.element(c, e)
	}
	for i := range e.Attrs {
		attr := &e.Attrs[i]
		if attr.Def == nil || attr.Def.Dialect != vocabulary.Final {
			for _, c.rule = range rules.unusual {
				c.rule.unusual(c, e, attr)
			}
		}
		if attr.Def != nil {
			for _, c.rule = range rules.attribute[attr.Def.Type] {
				c.rule.attribute(c, e, attr)
			}
		}
	}
	if attr := textAsValue(e); attr != nil {
		for _, c.rule = range rules.attribute[attr.Def.Type] {
			c.rule.attribute(c, e, attr)
		}
	}
	for _, child := range e.Children {
		c.checkElement(rules, child)
	}
}

// textAsValue lets the value rules see <LastMod>text</LastMod> as they see <LastMod VALUE="text"/>.
func textAsValue(e *syntax.Element) *syntax.Attr {
	if e.Def.Dialect == vocabulary.Final || e.Text == "" || e.Attr("VALUE") != nil {
		return nil
	}
	return &syntax.Attr{Span: e.Inner, Name: "VALUE", Def: e.Def.Attribute("VALUE"), Value: e.Text, ValueSpan: e.Inner}
}
