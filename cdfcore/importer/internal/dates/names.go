package dates

import (
	"slices"
	"strings"
)

// months are how their names begin in English, German, French, Spanish, Italian, Portuguese, Dutch,
// the Nordic languages, Polish, Turkish, Russian and Greek.
var months = [12][]string{
	{"jan", "jän", "ene", "gen", "sty", "oca", "янв", "ιαν"},
	{"feb", "fév", "fev", "lut", "şub", "фев", "φεβ"},
	{"mar", "mär", "mrz", "maa", "mrt", "már", "мар", "μάρ", "μαρ"},
	{"apr", "avr", "abr", "ápr", "kwi", "nis", "апр", "απρ"},
	{"may", "mai", "mag", "mei", "maj", "máj", "май", "мая", "μάι", "μαΐ", "μαϊ"},
	{"jun", "juin", "giu", "jún", "cze", "haz", "июн", "ιούν", "ιουν"},
	{"jul", "juil", "lug", "júl", "lip", "tem", "июл", "ιούλ", "ιουλ"},
	{"aug", "aoû", "aou", "ago", "sie", "ağu", "авг", "αύγ", "αυγ"},
	{"sep", "set", "sze", "wrz", "eyl", "сен", "σεπ"},
	{"oct", "okt", "ott", "out", "paź", "eki", "окт", "οκτ"},
	{"nov", "lis", "kas", "ноя", "νοέ", "νοε"},
	{"dec", "dez", "déc", "dic", "des", "gru", "ara", "дек", "δεκ"},
}

// monthNamed is from 1 to 12, or 0.
func monthNamed(word string) int {
	return 1 + slices.IndexFunc(months[:], func(starts []string) bool {
		return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(word, start) })
	})
}

// zones are RFC 822's names, and the others that mean one thing only in a feed.
var zones = func() map[string]string {
	zones := map[string]string{}
	for offset, names := range map[string]string{
		"-1000": "hst", "-0900": "akst hdt", "-0800": "pst akdt", "-0700": "mst pdt", "-0600": "cst mdt", "-0500": "est cdt cot pet",
		"-0400": "edt clt bot vet", "-0330": "nst", "-0300": "adt art brt clst uyt", "-0230": "ndt", "-0200": "brst",
		"+0000": "ut gmt utc z wet", "+0100": "bst cet met mez wat west", "+0200": "cest mest mesz eet cat sast",
		"+0300": "eest msk eat idt trt", "+0330": "irst", "+0400": "msd", "+0500": "pkt", "+0545": "npt", "+0700": "ict wib",
		"+0800": "awst hkt sgt myt pht wita", "+0900": "jst kst wit awdt", "+0930": "acst", "+1000": "aest", "+1030": "acdt",
		"+1100": "aedt", "+1200": "nzst", "+1300": "nzdt",
	} {
		for name := range strings.FieldsSeq(names) {
			zones[name] = offset
		}
	}
	return zones
}()
