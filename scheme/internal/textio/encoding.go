package textio

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// UTF8Mark is the byte-order mark in UTF-8.
const UTF8Mark = "\uFEFF"

// findEncoding returns nil for UTF-8, which needs no decoding.
func findEncoding(name string) (encoding.Encoding, error) {
	if name == "" || strings.EqualFold(name, "utf8") {
		return nil, nil
	}
	found, err := ianaindex.IANA.Encoding(name)
	switch {
	case err != nil:
		return nil, unknownEncoding(name)
	case found == nil:
		return nil, fmt.Errorf("the encoding %q cannot be read: convert the files to UTF-8 first", name)
	case found == unicode.UTF8:
		return nil, nil
	}
	return found, nil
}

// nicknames lead from what other programs call an encoding, in small letters and without punctuation, to its IANA name.
var nicknames = []struct{ pattern, name string }{
	{`(?:cp|ms|win|windows)?(125[0-8]|874)`, "windows-$1"},
	{`(?:cp|ibm|dos|oem)(437|85[025]|866)`, "ibm$1"},
	{`ansi`, "windows-1252"},
	{`(?:iso)?8859([2-9]|1[03-6]?)`, "iso-8859-$1"},
	{`(?:iso)?latin([12])`, "iso-8859-$1"},
	{`(?:iso)?latin9`, "iso-8859-15"},
	{`utf(8|16|16le|16be)(?:sig|bom|mb4)?`, "utf-$1"},
	{`unicode|ucs2`, "utf-16le"},
	{`(?:us)?ascii`, "us-ascii"},
	{`mac(?:os)?roman`, "macintosh"},
	{`sjis|shiftjis|(?:cp|ms)932`, "shift_jis"},
	{`(euc|koi8)(jp|kr|r|u)`, "$1-$2"},
}

func unknownEncoding(name string) error {
	bare := strings.NewReplacer("-", "", "_", "", " ", "").Replace(strings.ToLower(name))
	for _, nickname := range nicknames {
		if pattern := regexp.MustCompile(`^(?:` + nickname.pattern + `)$`); pattern.MatchString(bare) {
			return fmt.Errorf("unknown encoding %q: write its IANA name, %s", name, pattern.ReplaceAllString(bare, nickname.name))
		}
	}
	return fmt.Errorf("unknown encoding %q: give an IANA name, such as windows-1252, iso-8859-1, utf-16le or shift_jis", name)
}

// hasUTF16Mark reports whether a file must be decoded although no encoding is set.
func hasUTF16Mark(head string) bool {
	return strings.HasPrefix(head, "\xff\xfe") || strings.HasPrefix(head, "\xfe\xff")
}

// decode turns raw into UTF-8. What was not valid in its encoding is not valid in the result.
func decode(raw io.Reader, from encoding.Encoding) io.Reader {
	if from == nil {
		from = encoding.Nop
	}
	return transform.NewReader(raw, spoiler{unicode.BOMOverride(from.NewDecoder())})
}

// spoiler makes invalid UTF-8 of the U+FFFD that a decoder puts for bad input, so that readers reject the record.
type spoiler struct{ transform.Transformer }

var (
	replacement = []byte("\uFFFD")
	// spelledReplacements are U+FFFD in the encodings that have it: both orders of UTF-16, and GB 18030.
	spelledReplacements = [][]byte{{0xff, 0xfd}, {0xfd, 0xff}, {0x84, 0x31, 0xa4, 0x37}}
)

func (s spoiler) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	written, read, err = s.Transformer.Transform(dst, src, atEOF)
	rest := dst[:written]
	made := bytes.Count(rest, replacement)
	for _, spelled := range spelledReplacements {
		if made > 0 {
			made -= bytes.Count(src[:read], spelled)
		}
	}
	for made > 0 {
		at := bytes.Index(rest, replacement)
		if at < 0 {
			break
		}
		rest[at] = 0xff
		rest = rest[at:]
	}
	return written, read, err
}

// EncodingError is the reason to reject a record that is not valid UTF-8 once it has been decoded.
func (s Settings) EncodingError() error {
	if s.Encoding != "" {
		return fmt.Errorf("the text is not valid %s: check the source's encoding", s.Encoding)
	}
	return fmt.Errorf("the text is not valid UTF-8: set the source's encoding, such as %q", "windows-1252")
}
