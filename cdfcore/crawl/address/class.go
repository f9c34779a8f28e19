package address

import (
	"net/netip"
	"slices"
	"strings"
)

type class uint8

const (
	public class = iota
	loopback
	private
	// forbidden addresses cannot be unlocked: link-local ones, where clouds keep their metadata
	// services, and those that are no single machine.
	forbidden
)

var (
	forbiddenRanges = prefixes("0.0.0.0/8", "240.0.0.0/4", "100.100.100.200/32", "fd00:ec2::/32", "::/96")
	// These are the ranges that are not routed on the internet and that netip does not call private.
	privateRanges = prefixes("100.64.0.0/10", "192.0.0.0/24", "192.0.2.0/24", "198.18.0.0/15", "198.51.100.0/24",
		"203.0.113.0/24", "fec0::/10", "64:ff9b:1::/48", "2001::/32", "2001:db8::/32")
	nat64     = netip.MustParsePrefix("64:ff9b::/96")
	sixToFour = netip.MustParsePrefix("2002::/16")

	privateSuffixes = []string{".local", ".internal", ".home.arpa", ".lan", ".localdomain"}
)

func prefixes(ranges ...string) []netip.Prefix {
	parsed := make([]netip.Prefix, len(ranges))
	for i, text := range ranges {
		parsed[i] = netip.MustParsePrefix(text)
	}
	return parsed
}

func classOfName(name string) class {
	if addr, err := netip.ParseAddr(name); err == nil {
		return classOfAddr(addr)
	}
	switch {
	case name == "localhost" || strings.HasSuffix(name, ".localhost"):
		return loopback
	case name == "metadata.google.internal":
		return forbidden
	case !strings.Contains(name, "."),
		slices.ContainsFunc(privateSuffixes, func(suffix string) bool { return strings.HasSuffix(name, suffix) }):
		return private
	}
	return public
}

func classOfAddr(addr netip.Addr) class {
	addr = carriedIPv4(addr.WithZone("").Unmap())
	holds := func(p netip.Prefix) bool { return p.Contains(addr) }
	switch {
	case addr.IsLoopback():
		return loopback
	case !addr.IsGlobalUnicast() || slices.ContainsFunc(forbiddenRanges, holds):
		return forbidden
	case addr.IsPrivate() || slices.ContainsFunc(privateRanges, holds):
		return private
	}
	return public
}

// carriedIPv4 is the IPv4 address that a translating IPv6 address leads to, or else addr itself.
func carriedIPv4(addr netip.Addr) netip.Addr {
	bytes := addr.As16()
	switch {
	case nat64.Contains(addr):
		return netip.AddrFrom4([4]byte(bytes[12:]))
	case sixToFour.Contains(addr):
		return netip.AddrFrom4([4]byte(bytes[2:6]))
	}
	return addr
}
