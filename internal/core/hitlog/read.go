package hitlog

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"
)

// MaxBytes is the size of the largest log that Read accepts, before and after decompression.
const MaxBytes = 1 << 20

// ErrTooLarge is the error for a log past MaxBytes. Every other error of Read means a malformed log.
var ErrTooLarge = errors.New("the log is larger than the limit of 1 MiB")

// Read parses a posted log, gzipped or not. Records may be parted by line breaks, by spaces or by
// nothing, since Internet Explorer sent them on one line. It gives every hit or none.
func Read(data []byte) (Log, error) {
	data, err := decompress(data)
	if err != nil {
		return Log{}, err
	}
	preamble, sections, found := strings.Cut(string(data), fieldsDirective)
	preamble = strings.TrimSpace(strings.TrimPrefix(preamble, "\ufeff"))
	switch {
	case !found && preamble == "":
		return Log{}, errors.New("the log is empty")
	case !found || preamble != "" && preamble[0] != '#':
		return Log{}, fmt.Errorf("this is not a page-hit log: it starts with %s, not with %q", excerpt(preamble), fieldsDirective)
	}

	var log Log
	if _, remark, ok := strings.Cut(preamble, batchDirective); ok {
		log.Batch = firstWord(remark)
	}
	var url string
	for section := range strings.SplitSeq(sections, fieldsDirective) {
		section = strings.TrimSpace(section)
		if rest, ok := strings.CutPrefix(section, urlField); ok {
			url, err = readURL(rest)
		} else {
			log.Hits, err = appendHits(log.Hits, url, section)
		}
		if err != nil {
			return Log{}, err
		}
	}
	if len(log.Hits) == 0 {
		return Log{}, errors.New("the log holds no hits")
	}
	return log, nil
}

// decompress goes by gzip's magic bytes, because Internet Explorer named the encoding in a header
// of its own.
func decompress(data []byte) ([]byte, error) {
	if len(data) <= MaxBytes && bytes.HasPrefix(data, []byte{0x1f, 0x8b}) {
		reader, err := gzip.NewReader(bytes.NewReader(data))
		if err == nil {
			data, err = io.ReadAll(io.LimitReader(reader, MaxBytes+1))
		}
		if err != nil {
			return nil, fmt.Errorf("the log's gzip data is damaged: %w", err)
		}
	}
	if len(data) > MaxBytes {
		return nil, ErrTooLarge
	}
	return data, nil
}

func readURL(text string) (string, error) {
	url := strings.TrimSpace(text)
	if url == "" {
		return "", errors.New("an s-URI record in the log has no URL")
	}
	if strings.ContainsAny(url, "\r\n") || nextDate(url) >= 0 {
		return "", fmt.Errorf("the log lacks the line %q after %s", fieldsDirective+" "+hitFields, excerpt(firstWord(url)))
	}
	return url, nil
}

// appendHits reads the records of one section. Programs could add text of their own to a record,
// so records are found by their dates, and what lies between them is passed over.
func appendHits(hits []Hit, url, section string) ([]Hit, error) {
	rest := section
	for field := range strings.FieldsSeq(hitFields) {
		var ok bool
		if rest, ok = strings.CutPrefix(trimBlanks(rest), field); !ok {
			return nil, fmt.Errorf("the log names the fields %s, not %q or %q", excerpt(section), urlField, hitFields)
		}
	}
	if url == "" {
		return nil, errors.New("the log has hits before any s-URI record")
	}
	for first := true; ; first = false {
		date := nextDate(rest)
		between := rest
		if date >= 0 {
			between = rest[:max(date-len("N 1 "), 0)]
		}
		if holdsBrokenRecord(between) || date < 0 && first && strings.TrimSpace(rest) != "" {
			return nil, malformed(url, between)
		}
		if date < 0 {
			return hits, nil
		}
		hit, after, ok := readHit(rest[:date], rest[date:])
		if !ok {
			return nil, malformed(url, rest[len(between):])
		}
		hit.URL = url
		hits, rest = append(hits, hit), after
	}
}

func malformed(url, record string) error {
	return fmt.Errorf(`the hit %s for %s is not of the form "N 1 MM-DD-YYYY HH:MM:SS HH:MM:SS"`, excerpt(record), excerpt(url))
}

const (
	dateShape  = "00-00-0000"
	clockShape = "00:00:00"
	blanks     = " \t"
)

// nextDate is the offset of the first date that stands between blanks or ends the text, or -1.
func nextDate(text string) int {
	for i := 1; i+len(dateShape) <= len(text); i++ {
		if text[i+2] == '-' && isBlank(text[i-1]) && hasShape(text[i:], dateShape) {
			if end := i + len(dateShape); end == len(text) || isBlank(text[end]) {
				return i
			}
		}
	}
	return -1
}

// readHit reads the record whose date begins the text after, and returns what follows the record.
func readHit(before, after string) (hit Hit, rest string, ok bool) {
	before = strings.TrimRight(before, blanks)
	before, hit.Offline = strings.CutSuffix(before, "1")
	if !hit.Offline {
		if before, ok = strings.CutSuffix(before, "0"); !ok {
			return hit, "", false
		}
	}
	before = strings.TrimRight(before, blanks)
	if before == "" || !isContext(before[len(before)-1]) {
		return hit, "", false
	}
	hit.Context = Context(before[len(before)-1:])

	date, clock := after[:len(dateShape)], trimBlanks(after[len(dateShape):])
	if !hasShape(clock, clockShape) {
		return hit, "", false
	}
	span := trimBlanks(clock[len(clockShape):])
	if !hasShape(span, clockShape) || span[3] > '5' || span[6] > '5' {
		return hit, "", false
	}
	hit.Duration = time.Duration(twoDigits(span)*3600+twoDigits(span[3:])*60+twoDigits(span[6:])) * time.Second
	var err error
	hit.Time, err = time.Parse(timeLayout, date+" "+clock[:len(clockShape)])
	return hit, span[len(clockShape):], err == nil
}

// holdsBrokenRecord reports whether text with no date in it has what starts a record, as when a log
// is cut short or writes its dates another way.
func holdsBrokenRecord(text string) bool {
	var previous string
	for word := range strings.FieldsSeq(text) {
		if len(previous) == 1 && isContext(previous[0]) && (word == "0" || word == "1") {
			return true
		}
		previous = word
	}
	return false
}

// hasShape reports whether text starts like shape, in which 0 stands for any digit.
func hasShape(text, shape string) bool {
	if len(text) < len(shape) {
		return false
	}
	for i := range len(shape) {
		if isDigit := '0' <= text[i] && text[i] <= '9'; text[i] != shape[i] && (shape[i] != '0' || !isDigit) {
			return false
		}
	}
	return true
}

func isContext(c byte) bool         { return c == 'N' || c == 'T' || c == 'D' || c == 'S' }
func isBlank(c byte) bool           { return c == ' ' || c == '\t' }
func trimBlanks(text string) string { return strings.TrimLeft(text, blanks) }
func twoDigits(text string) int     { return int(text[0]-'0')*10 + int(text[1]-'0') }

func firstWord(text string) string {
	for word := range strings.FieldsSeq(text) {
		return word
	}
	return ""
}

func excerpt(text string) string { return fmt.Sprintf("%.60q", strings.TrimSpace(text)) }
