package search

// phrase is a row of words.
type phrase struct {
	words []string
	// terms has a bit for each of the query's terms that the words gave.
	terms uint32
	// prefix applies to the last word.
	prefix bool
	// loose is set where the words were only joined by signs, as in "Vec::push".
	loose bool
}

// in finds where the phrase first stands in a line at or after from. The start is -1 if it does not.
func (p phrase) in(line string, from int) (start, end int) {
	var buffer [maxWordBytes]byte
	for first := nextWord(line, from); first.start < len(line); first = nextWord(line, first.end) {
		if first.ascii && asciiFolded[line[first.start]] != p.words[0][0] {
			continue
		}
		w := first
		for i, wanted := range p.words {
			folded := w.appendFolded(buffer[:0], line)
			last := i == len(p.words)-1
			if last && p.prefix {
				folded = folded[:min(len(folded), len(wanted))]
			}
			if string(folded) != wanted {
				break
			}
			if last {
				return first.start, w.end
			}
			w = nextWord(line, w.end)
		}
	}
	return -1, 0
}

func (p phrase) inPassage(passage string) bool {
	for kind, line := range linesOf(passage) {
		if _, indexed := placeOf(kind); indexed {
			if start, _ := p.in(line, 0); start >= 0 {
				return true
			}
		}
	}
	return false
}
