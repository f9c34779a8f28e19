package lint

import (
	"slices"
	"time"

	"github.com/channelbar/channelbar/cdfcore"
	"github.com/channelbar/channelbar/cdfcore/schedule"
	"github.com/channelbar/channelbar/cdfcore/syntax"
	"github.com/channelbar/channelbar/internal/core/vocabulary"
)

// Options say what to check a file against. The zero value will do.
type Options struct {
	Profiles []Profile
	// Now is the date by which schedules run out. While it is zero, they never do.
	Now time.Time
	// SpansOnly leaves out the line and column of each repeat, which an editor does not need.
	SpansOnly bool
	// NoEdits gives each Fix its title alone, for an editor that checks again when one is chosen.
	NoEdits bool
	// Live is what was seen on the site itself, or nil.
	Live *Live
}

// Check reports the file's faults, in the order in which they first occur.
func Check(doc *cdfcore.Document, options Options) []Diagnostic {
	c := checker{Document: doc, Options: options, rules: Rules, findings: make([][]*finding, len(Rules)), intended: map[unknownName]string{}}
	c.run(rulesFor(options.Profiles))
	return c.diagnostics()
}

type checker struct {
	*cdfcore.Document
	Options
	// rule is the place in Rules of the one that is running. Under wasm, storing a pointer to it
	// for every call would cost more than most rules do.
	rule  int
	rules []*Rule
	// garbled is set while the rules look at an element that must not be edited.
	garbled bool
	// findings has a list for each rule; last is the latest one reported.
	findings [][]*finding
	last     *finding
	intended map[unknownName]string
	// schedule is the last one that the rules asked about.
	schedule        *schedule.Schedule
	scheduleElement *syntax.Element
}

// ruleTable has the places of the rules that apply, sorted by what they look at.
type ruleTable struct {
	problem                       map[syntax.ProblemKind]int
	file, node, unusual, wholeURL []int
	element                       [][]int
	attribute                     [vocabulary.TypeCount][]int
}

var defaultRules = newRuleTable(nil)

func rulesFor(profiles []Profile) *ruleTable {
	if len(profiles) == 0 {
		return defaultRules
	}
	return newRuleTable(profiles)
}

func newRuleTable(profiles []Profile) *ruleTable {
	table := &ruleTable{problem: map[syntax.ProblemKind]int{}, element: make([][]int, len(vocabulary.Elements))}
	for place, rule := range Rules {
		switch {
		case rule.Profile != "" && !slices.Contains(profiles, rule.Profile):
		case rule.problem != 0:
			table.problem[rule.problem] = place
		case rule.file != nil:
			table.file = append(table.file, place)
		case rule.node != nil:
			table.node = append(table.node, place)
		case rule.unusual != nil:
			table.unusual = append(table.unusual, place)
		case rule.wholeURL != nil:
			table.wholeURL = append(table.wholeURL, place)
		case rule.attribute != nil:
			for _, valueType := range rule.types {
				table.attribute[valueType] = append(table.attribute[valueType], place)
			}
		default:
			for i, def := range vocabulary.Elements {
				if rule.names == nil || slices.Contains(rule.names, def.Name) {
					table.element[i] = append(table.element[i], place)
				}
			}
		}
	}
	return table
}

func (c *checker) run(rules *ruleTable) {
	if c.Channel == nil {
		c.rule = slices.Index(c.rules, notAChannel)
		notAChannel.file(c)
		return
	}
	for _, problem := range c.Tree.Problems {
		if place, applies := rules.problem[problem.Kind]; applies {
			c.rule = place
			if rule := c.rules[place]; rule.namesSubject {
				c.report(problem.Span, rule.message, problem.Subject)
			} else {
				c.report(problem.Span, rule.message)
			}
			c.fix(problem.Repair...)
		}
	}
	for _, c.rule = range rules.file {
		c.rules[c.rule].file(c)
	}
	c.checkElement(rules, c.Tree.Root)
	for node := range c.Channel.All {
		c.garbled = node.Source.Garbled
		for _, c.rule = range rules.node {
			c.rules[c.rule].node(c, node)
		}
	}
}

func (c *checker) checkElement(rules *ruleTable, e *syntax.Element) {
	c.garbled = e.Garbled
	if e.Def == nil || e.Def.Dialect != vocabulary.Final {
		c.checkUnusual(rules, e, nil)
		// What an unknown element holds is its own affair.
		if e.Def == nil || e.Def.Dialect == vocabulary.Tolerated {
			return
		}
	}
	for _, c.rule = range rules.element[e.Def.Index] {
		c.rules[c.rule].element(c, e)
	}
	for i := range e.Attrs {
		attr := &e.Attrs[i]
		if attr.Def == nil || attr.Def.Dialect != vocabulary.Final {
			c.checkUnusual(rules, e, attr)
		}
		if attr.Def != nil {
			c.checkValue(rules, e, attr)
		}
	}
	if e.Def.Dialect != vocabulary.Final && e.Text != "" && e.Attr("VALUE") == nil {
		c.checkValue(rules, e, textAsValue(e))
	}
	for _, child := range e.Children {
		c.checkElement(rules, child)
	}
}

func (c *checker) checkUnusual(rules *ruleTable, e *syntax.Element, attr *syntax.Attr) {
	for _, c.rule = range rules.unusual {
		c.rules[c.rule].unusual(c, e, attr)
	}
}

func (c *checker) checkValue(rules *ruleTable, e *syntax.Element, attr *syntax.Attr) {
	for _, c.rule = range rules.attribute[attr.Def.Type] {
		c.rules[c.rule].attribute(c, e, attr)
	}
	if attr.Def.Type != vocabulary.URL {
		return
	}
	if url, isWhole := wholeURL(attr); isWhole {
		for _, c.rule = range rules.wholeURL {
			c.rules[c.rule].wholeURL(c, attr, url)
		}
	}
}

// textAsValue lets the value rules see <LastMod>text</LastMod> as they see <LastMod VALUE="text"/>.
func textAsValue(e *syntax.Element) *syntax.Attr {
	return &syntax.Attr{Span: e.Inner, Name: "VALUE", Def: e.Def.Attribute("VALUE"), Value: e.Text, ValueSpan: e.Inner}
}
