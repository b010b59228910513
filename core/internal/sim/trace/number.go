package trace

import (
	"bytes"
	"errors"
	"strconv"
	"strings"
	"unicode"
)

// Problems with one value.
const (
	notANumber = "has a value that is not a page number (a whole number, decimal or 0x hexadecimal, not negative)"
	tooLarge   = "has a number that does not fit 64 bits"
	grouped    = "may be one number with thousands separators or several numbers; remove the separators, or put one number on each line"
	missing    = "has an empty cell where a page number should be"
)

// hexValues holds the value of each byte from '0' to 'f' as a digit, or 0xff.
const hexValues = "\x00\x01\x02\x03\x04\x05\x06\x07\x08\x09\xff\xff\xff\xff\xff\xff" +
	"\xff\x0a\x0b\x0c\x0d\x0e\x0f\xff\xff\xff\xff\xff\xff\xff\xff\xff" +
	"\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff" +
	"\xff\x0a\x0b\x0c\x0d\x0e\x0f"

// leadingNumber reads the plain number that text starts with, if it is short
// enough not to overflow. It spares the common case a second look at each byte.
func leadingNumber(text []byte) (value uint64, width int) {
	if len(text) > 2 && text[1]|0x20 == 'x' && text[0] == '0' {
		for width = 2; width < min(len(text), 18); width++ {
			at := int(text[width] - '0')
			if at >= len(hexValues) || hexValues[at] > 0xf {
				break
			}
			value = value<<4 | uint64(hexValues[at])
		}
		if width > 2 {
			return value, width
		}
	}
	for width = 0; width < min(len(text), 19) && text[width]-'0' <= 9; width++ {
		value = value*10 + uint64(text[width]-'0')
	}
	return value, width
}

// parseNumber reads a trimmed value in any spelling, or says what is wrong with it.
func parseNumber(value []byte) (page uint64, problem string) {
	if page, width := leadingNumber(value); width == len(value) && width > 0 {
		return page, ""
	}
	digits, base := strings.TrimPrefix(strings.Map(narrowDigit, string(value)), "+"), 10
	whole, places, _ := strings.Cut(digits, ".")
	switch {
	case len(digits) > 2 && strings.EqualFold(digits[:2], "0x"):
		digits, base = digits[2:], 16
	case places == "000" && len(whole) <= 3: // one, or a thousand?
		return 0, "has a number in which the point may be a thousands separator; write whole numbers"
	case places != "" && strings.Trim(places, "0") == "": // a column that became floats
		digits = whole
	}
	page, err := strconv.ParseUint(digits, base, 64)
	switch {
	case errors.Is(err, strconv.ErrRange):
		return 0, tooLarge
	case err != nil:
		return 0, notANumber
	}
	return page, ""
}

func narrowDigit(r rune) rune {
	if r >= '０' && r <= '９' {
		return r - '０' + '0'
	}
	return r
}

// trim removes blanks, byte order marks and DOS's end-of-file mark.
func trim(text []byte) []byte {
	if last := len(text) - 1; last < 0 || isVisible(text[0]) && isVisible(text[last]) {
		return text
	}
	return bytes.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' || r == '\x1a' })
}

func isVisible(c byte) bool { return c > ' ' && c < 0x7f }

// isComment does not take a spreadsheet's error value for a comment: it stands where a reference was.
func isComment(text []byte) bool {
	if len(text) == 0 || text[0] != '#' {
		return bytes.HasPrefix(text, []byte("//"))
	}
	for _, failure := range [...]string{"#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!"} {
		if bytes.HasPrefix(text, []byte(failure)) {
			return false
		}
	}
	return true
}
