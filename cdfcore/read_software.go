package cdfcore

import (
	"cmp"
	"slices"
	"strings"

	"github.com/channelbar/channelbar/cdfcore/syntax"
)

// Version is a package's major, minor, custom and build numbers.
type Version [4]int

// ParseVersion reads up to four numbers separated by commas or dots; those left out are 0.
func ParseVersion(written string) (Version, bool) {
	var version Version
	parts := strings.Split(strings.ReplaceAll(written, ".", ","), ",")
	if len(parts) > len(version) {
		return Version{}, false
	}
	for i, part := range parts {
		var ok bool
		if version[i], ok = ParseNumber(part); !ok {
			return Version{}, false
		}
	}
	return version, true
}

// Compare is negative, zero or positive as v is older than, the same as or newer than other.
func (v Version) Compare(other Version) int { return slices.Compare(v[:], other[:]) }

func (r *reader) softwarePackage(e *syntax.Element, in scope) *Package {
	p := &Package{
		Name: word(e, "NAME"), URL: in.resolve(e.Value("HREF")), Version: word(e, "VERSION"), Style: choiceOrWord(e, "STYLE"),
		Title: Text(e.Child("TITLE")), Abstract: Text(e.Child("ABSTRACT")), Languages: languages(e),
		AutoInstall: e.Choice("AUTOINSTALL") == "YES", Precache: e.Choice("PRECACHE") == "YES",
		DeleteOnInstall: e.Child("DELETEONINSTALL") != nil,
	}
	for _, child := range e.Children {
		switch child.Name {
		case "LOGO", "ICON":
			p.Logos = append(p.Logos, r.logo(child, in))
		case "USAGE":
			p.Usages = withUsage(p.Usages, Usage(child.Choice("VALUE")))
		case "IMPLEMENTATION":
			p.Implementations = append(p.Implementations, readImplementation(child, in))
		case "DEPENDENCY":
			p.Dependencies = append(p.Dependencies, r.dependency(child, in))
		}
	}
	return p
}

func (r *reader) dependency(e *syntax.Element, in scope) Dependency {
	dependency := Dependency{Action: cmp.Or(e.Choice("ACTION"), "Assert"), Languages: languages(e)}
	for _, child := range e.Children {
		if child.Name == "SOFTPKG" {
			dependency.Packages = append(dependency.Packages, r.softwarePackage(child, in))
		}
	}
	return dependency
}

func readImplementation(e *syntax.Element, in scope) Implementation {
	implementation := Implementation{Processors: childValues(e, "PROCESSOR"), Languages: languages(e)}
	if codebase := e.Child("CODEBASE"); codebase != nil {
		implementation.Codebase = &Codebase{
			URL: in.resolve(codebase.Value("HREF")), SizeKB: number(codebase.Value("SIZE")),
			Style: choiceOrWord(codebase, "STYLE"), Filename: word(codebase, "FILENAME"),
		}
	}
	for _, child := range e.Children {
		if child.Name == "OS" {
			implementation.Systems = append(implementation.Systems, System{choiceOrWord(child, "VALUE"), childValues(child, "OSVERSION")})
		}
	}
	return implementation
}

func languages(e *syntax.Element) []string {
	return splitList(strings.Join(childValues(e, "LANGUAGE"), ";"), ";")
}

func childValues(e *syntax.Element, name string) (values []string) {
	for _, child := range e.Children {
		if child.Name == name {
			values = append(values, choiceOrWord(child, "VALUE"))
		}
	}
	return values
}
