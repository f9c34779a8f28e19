package search

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// A word is a run of letters and digits, so that "os.path.join" and "lru_cache" are found by their
// parts. In scripts that put no space between words, each character is one.
type word struct {
	start, end int
	ascii      bool
	// unspaced is set for a character of such a script.
	unspaced bool
}

// maxWordBytes is how much of a word is indexed, and looked for.
const maxWordBytes = 64

// asciiFolded is each ASCII letter and digit in lower case, and 0 for any other byte.
var asciiFolded = func() (table [256]byte) {
	for c := byte('0'); c <= '9'; c++ {
		table[c] = c
	}
	for c := byte('a'); c <= 'z'; c++ {
		table[c], table[c-'a'+'A'] = c, c
	}
	return table
}()

// nextWord finds the first word at or after i. Its start is the text's length if there is none.
func nextWord(text string, i int) word {
	for i < len(text) && asciiFolded[text[i]] == 0 && text[i] < utf8.RuneSelf {
		i++
	}
	w := word{start: i, ascii: true}
	for i < len(text) {
		if asciiFolded[text[i]] != 0 && !w.unspaced {
			i++
			continue
		}
		if text[i] < utf8.RuneSelf {
			if i > w.start {
				break
			}
			i++
			w.start = i
			continue
		}
		c, size := utf8.DecodeRuneInString(text[i:])
		switch letter := unicode.IsLetter(c) || unicode.IsNumber(c); {
		case i > w.start && isMark(c):
		case i > w.start && (!letter || w.unspaced || isUnspaced(c)):
			w.end = i
			return w
		case letter:
			w.unspaced = isUnspaced(c)
		default:
			i += size
			w.start = i
			continue
		}
		w.ascii = false
		i += size
	}
	w.end = i
	return w
}

// isMark includes the half-width voicing signs of Japanese, which Unicode files under letters.
func isMark(c rune) bool { return c >= 0x300 && unicode.IsMark(c) || c == 'ﾞ' || c == 'ﾟ' }

// Korean has spaces, but joins particles to its words.
func isUnspaced(c rune) bool {
	return c >= 0xE00 && (c == 'ー' || c == 'ｰ' ||
		unicode.In(c, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}

// appendFolded adds a word in the form that is indexed: in lower case, and without accents.
func (w word) appendFolded(out []byte, text string) []byte {
	raw := text[w.start:w.end]
	if w.ascii {
		for i := range min(len(raw), maxWordBytes) {
			out = append(out, asciiFolded[raw[i]])
		}
		return out
	}
	if !w.unspaced || !norm.NFKC.IsNormalString(raw) {
		raw = foldUnicode(raw)
	}
	return append(out, raw[:min(len(raw), maxWordBytes)]...)
}

// Unicode has no decomposition for these, but people type them plain.
var plainLetters = strings.NewReplacer("ø", "o", "ł", "l", "đ", "d", "ı", "i", "æ", "ae", "œ", "oe")

func foldUnicode(raw string) string {
	bare := strings.Map(func(c rune) rune {
		// Accents, and the vowel signs that Hebrew and Arabic mostly leave out. Other scripts' marks are part of the spelling.
		if c >= 0x300 && c < 0x700 && unicode.Is(unicode.Mn, c) {
			return -1
		}
		return c
	}, norm.NFKD.String(raw))
	return norm.NFC.String(plainLetters.Replace(cases.Fold().String(bare)))
}
