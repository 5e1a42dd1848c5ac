package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/mattn/go-runewidth"

	"github.com/weir/weir"
	"github.com/weir/weir/internal/label"
	"github.com/weir/weir/tuple"
)

const (
	// mostSearched bounds the reading that it takes to find a line again.
	mostSearched = 256 << 20
	// around is how much of a long line is shown on each side of the mark.
	around = 60
)

var (
	quotedInMessage = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
	// A line that may hold a credential is not repeated.
	mayBeSecret = regexp.MustCompile(`(?i)://[^/\s]*@|[?&]\w*(sig|key)\w*=|passw|pwd|secret|token\b|credential|authorization|api.?key`)
)

// excerpt returns the line of the flow or the data that an error is about, with the place marked, or "".
func excerpt(err error) string {
	var place tuple.Place
	var cause error
	if bad, is := errors.AsType[*weir.BadRecordError](err); is {
		place, cause = bad.Place, bad.Err
	} else if mistake, is := errors.AsType[*weir.FlowError](err); is {
		place, cause = mistake.Place, mistake.Err
	}
	line, found := lineAt(place)
	if !found || mayBeSecret.MatchString(line) {
		return ""
	}
	start, end := subject(line, cause.Error())
	before, after := label.Printable(line[:start]), label.Printable(line[end:])
	if excess := runewidth.StringWidth(before) - around; excess > 0 {
		before = runewidth.TruncateLeft(before, excess, "…")
	}
	marked := runewidth.Truncate(label.Printable(line[start:end]), 2*around, "…")
	number := strconv.FormatInt(place.Line, 10)
	return fmt.Sprintf("  %s | %s%s%s\n  %*s | %*s%s\n", number, before, marked, runewidth.Truncate(after, around, "…"),
		len(number), "", runewidth.StringWidth(before), "", strings.Repeat("^", max(runewidth.StringWidth(marked), 1)))
}

// lineAt reads a line of a local text file. It finds none in an archive, a binary format or another encoding.
func lineAt(place tuple.Place) (line string, found bool) {
	if info, err := os.Stat(place.File); place.Line == 0 || err != nil || !info.Mode().IsRegular() {
		return "", false
	}
	file, err := os.Open(place.File)
	if err != nil {
		return "", false
	}
	defer file.Close()
	lines := bufio.NewScanner(io.LimitReader(file, mostSearched))
	for number := int64(1); lines.Scan(); number++ {
		if number > 1 && number < place.Line {
			continue
		}
		if line = lines.Text(); !utf8.ValidString(line) || strings.ContainsAny(line, "\x00\r") {
			return "", false
		}
		if number == place.Line {
			return strings.TrimPrefix(line, "\ufeff"), strings.TrimSpace(line) != ""
		}
	}
	return "", false
}

// subject finds in the line what the message is about: a value if it names one after its field, and else the first
// thing that it quotes. Failing that, it is all of the line.
func subject(line, message string) (start, end int) {
	quotes := quotedInMessage.FindAllString(message, 2)
	if len(quotes) == 2 && strings.HasPrefix(message, "field "+quotes[0]+": "+quotes[1]) {
		quotes = quotes[1:]
	}
	for _, quoted := range quotes {
		text, _ := strconv.Unquote(quoted)
		whole := regexp.MustCompile(`(?:^|\W)(` + regexp.QuoteMeta(strings.ToValidUTF8(text, "")) + `)(?:\W|$)`)
		if at := whole.FindStringSubmatchIndex(line); text != "" && at != nil {
			return at[2], at[3]
		}
	}
	return len(line) - len(strings.TrimLeft(line, " \t")), len(line)
}
