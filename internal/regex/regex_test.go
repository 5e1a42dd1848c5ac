package regex

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const accessLine = `203.0.113.7 - ann [10/Oct/2026:13:55:36 -0700] "GET /shop/boots?page=2 HTTP/1.1" 200 2326 "https://example.com/start" "Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0"`

// everydayPatterns must all run without regexp's help on everydayInputs.
var everydayPatterns = []string{
	`^(?P<ip>[^ ]*)`,
	`^(\S+) \S+ \S+ \[([^\]]+)\] "(\S+) ([^ ?"]+)[^"]*" (\d{3}) (?:(\d+)|-) `,
	`^(\S+) (\S+) (\S+) \[(.*?)\] "(.*?)" (\d+) (\S+) "(.*?)" "(.*?)"$`,
	`^(\S+) .*" (\d{3}) `,
	`^(\S+) .* "([^"]*)"$`,
	`^([^ ]*) +[^ ]* +[^ ]* +\[([^]]*)\] +"([^ ]*) ([^ ]*) [^ ]*" ([^ ]*) ([^ ]*).*$`,
	`"((?:[^"\\]|\\.)*)"`,
	`\b(?:\d{1,3}\.){3}\d{1,3}\b`,
	`"(GET|POST|PUT|DELETE|HEAD) (\S+)`,
	`(?i)bot|spider|crawl|firefox`,
	`(\w+)=("[^"]*"|\S+)`,
	`[\w.+-]+@[\w-]+(?:\.[\w-]+)+`,
	`https?://([^/"]+)(/[^"]*)?`,
	`^(\w{3}) +(\d+) (\d\d:\d\d:\d\d) (\S+) ([^:\[]+)(?:\[(\d+)\])?: (.*)$`,
	`([A-Z]+)-(\d+)(?:/(\w+))?(!*)`,
	`\.(png|jpe?g|gif)$`,
	`.*error.*`, `(?m)^\s*#.*$`, `^.{4}$`, `^\s+|\s+$`,
	`\pL+`, `[A-Za-z]+`, `\S+`, `\d*`, `\b\w+\b`, `\pL+(?:'\pL+)?`, `#\w+`, `[^\pL\pN]+`, ``,
}

var everydayInputs = []string{
	"", accessLine, "größ", "  padded  ", "ABC-123/x!! and DE-4", "/img/a.jpeg", "a\n # note\nb",
	`Mar  1 09:30:00 host sshd[71]: error for ann@mail.example.org user="a \"b\"" try=3 #ssh`,
	strings.Repeat("Ça, c'est l'été — 東京 \xff\xe2\x82 naïve 𝒳y ", 9),
}

// checker compares a Matcher with regexp. It keeps the one Matcher, so that state left by a call would show.
type checker struct {
	*Matcher
	oracle *regexp.Regexp
}

func newChecker(t testing.TB, pattern string) *checker {
	oracle, want := regexp.Compile(pattern)
	p, err := Compile(pattern)
	if (err == nil) != (want == nil) {
		t.Fatalf("Compile(%q): %v, want %v", pattern, err, want)
	}
	if err != nil {
		return nil
	}
	return &checker{Matcher: p.NewMatcher(), oracle: oracle}
}

func (c *checker) check(t testing.TB, s string) {
	if got, want := c.Find(s), c.oracle.FindStringSubmatchIndex(s); !slices.Equal(got, want) {
		t.Fatalf("%#q on %q: Find gives %v, want %v", c, s, got, want)
	}
	if got, want := c.Match(s), c.oracle.MatchString(s); got != want {
		t.Fatalf("%#q on %q: Match gives %v", c, s, got)
	}
	all := slices.DeleteFunc(c.oracle.FindAllString(s, -1), func(match string) bool { return match == "" })
	if got := c.AppendAll([]string{"kept"}, s); got[0] != "kept" || !slices.Equal(got[1:], all) {
		t.Fatalf("%#q on %q: AppendAll gives %q, want %q", c, s, got, all)
	}
	const template = "<$0|${1}|$2$$>"
	if got, want := c.AppendReplaced([]byte("kept"), s, template), "kept"+c.oracle.ReplaceAllString(s, template); string(got) != want {
		t.Fatalf("%#q on %q: AppendReplaced gives %q, want %q", c, s, got, want)
	}
}

func TestEverydayPatternsNeedNoFallback(t *testing.T) {
	for _, pattern := range everydayPatterns {
		c := newChecker(t, pattern)
		for _, s := range everydayInputs {
			c.check(t, s)
			if c.Find(s); c.budget < 0 {
				t.Errorf("%#q on %q went to regexp", pattern, s)
			}
		}
	}
}

func TestCostlyInputsGoToRegexp(t *testing.T) {
	many := strings.Repeat("a", 600)
	for pattern, s := range map[string]string{
		`^(a+)+$`:            many + "b",
		`^(a|aa)*c`:          many,
		`^.*a.*a.*a.*a[bc]`:  many,
		`^.*?a.*?a.*?[bc]`:   many,
		`a[a-z]*\d`:          many,
		`a{90}\d`:            many,
		`[aé]{90}\d`:         many,
		`(?:ab|c|d(e)){900}`: "c",
		`(a*)*b`:             many + "b",
		`^(?:(a)|[ab]c?)*$`:  strings.Repeat("a", maxChoices),
	} {
		c := newChecker(t, pattern)
		if c.Find(s); c.budget >= 0 {
			t.Errorf("%#q kept within its budget", pattern)
		}
		if got, want := c.Find(s), c.oracle.FindStringSubmatchIndex(s); !slices.Equal(got, want) {
			t.Errorf("%#q: Find gives %v, want %v", pattern, got, want)
		}
	}
}

func TestPatternsFromOtherDialectsAreExplained(t *testing.T) {
	for pattern, explained := range map[string]bool{`a(?=b)`: true, `(?<!a)b`: true, `(a)\1`: true, `a(`: false} {
		if _, err := Compile(pattern); err == nil || strings.Contains(err.Error(), "RE2 has no") != explained {
			t.Errorf("%#q gives %v", pattern, err)
		}
	}
}

func TestMatchingDoesNotAllocate(t *testing.T) {
	words, replaced := make([]string, 0, 256), make([]byte, 0, 4096)
	for _, pattern := range everydayPatterns {
		m := newChecker(t, pattern).Matcher
		if n := testing.AllocsPerRun(5, func() {
			m.Find(accessLine)
			m.AppendAll(words, accessLine)
			m.AppendReplaced(replaced, accessLine, "$1")
		}); n > 0 {
			t.Errorf("%#q allocates %v times", pattern, n)
		}
	}
}

var (
	atoms = []string{
		"a", "b", "c", "ab", "abc", " ", "é", "k", "東", "1", `\n`, "abcabcabc", ".", ".", "(?s:.)", "[ab]", "[^a]", "[^ ]", "[a-cé]", "[^é]",
		`\w`, `\W`, `\d`, `\s`, `\S`, `\pL`, `\PL`, `\x{fffd}`, `[^\x00-\x{10ffff}]`, "(?i:k)", "(?i:aé1)", "(?:)",
		"^", "$", `\b`, `\B`, "(?m:^)", "(?m:$)",
	}
	repeats    = []string{"*", "+", "?", "*", "+", "?", "{2}", "{0}", "{1,3}", "{0,2}", "{2,}", "{9}", "{1}"}
	characters = []string{"a", "a", "a", "b", "b", "c", "abc", " ", " ", "\n", "1", "é", "É", "K", "\u212a", "東", "𝒳", "—", "\ufffd", "\xff", "\xc3", "\xa9", "\xe6\x9d"}
)

func pick(r *rand.Rand, from []string) string { return from[r.IntN(len(from))] }

func randomPattern(r *rand.Rand, depth int) string {
	var pattern string
	for range 1 + r.IntN(3) {
		part := pick(r, atoms)
		if depth > 0 && r.IntN(3) == 0 {
			part = randomPattern(r, depth-1)
			for r.IntN(3) == 0 {
				part += "|" + randomPattern(r, depth-1)
			}
			part = pick(r, []string{"(", "(?:"}) + part + ")"
		}
		if r.IntN(2) == 0 {
			part += pick(r, repeats) + pick(r, []string{"", "", "?"})
		}
		pattern += part
	}
	return pattern
}

func randomInput(r *rand.Rand) string {
	var s strings.Builder
	few := []string{pick(r, characters), pick(r, characters), pick(r, characters), pick(r, characters), "a"}
	for range r.IntN(1 << r.IntN(8)) {
		s.WriteString(pick(r, few))
	}
	return s.String()
}

func checkRandomPattern(t testing.TB, r *rand.Rand) {
	if c := newChecker(t, randomPattern(r, r.IntN(4))); c != nil {
		for range 12 {
			c.check(t, randomInput(r))
		}
	}
}

func TestRandomPatternsAgreeWithRegexp(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 700 {
		checkRandomPattern(t, r)
	}
}

func FuzzAgainstRegexp(f *testing.F) {
	for i, pattern := range everydayPatterns {
		f.Add(pattern, everydayInputs[i%len(everydayInputs)], uint64(i))
	}
	f.Fuzz(func(t *testing.T, pattern, s string, seed uint64) {
		if len(pattern) > 200 || len(s) > 1000 {
			t.Skip("regexp would be slow")
		}
		r := rand.New(rand.NewPCG(seed, uint64(len(s))))
		if c := newChecker(t, pattern); c != nil {
			c.check(t, s)
			c.check(t, randomInput(r))
		}
		checkRandomPattern(t, r)
	})
}

func BenchmarkFind(b *testing.B) {
	for _, pattern := range everydayPatterns[:13] {
		m := newChecker(b, pattern).Matcher
		b.Run(pattern[:min(len(pattern), 24)], func(b *testing.B) {
			for b.Loop() {
				m.Find(accessLine)
			}
		})
	}
}

func BenchmarkAppendAll(b *testing.B) {
	r := rand.New(rand.NewPCG(1, 2))
	vocabulary := strings.Fields("the of a river, weir and water. flows over stones under bridges it is slowly in café to we downstream")
	lines := make([]string, 4096)
	for i := range lines {
		for range 6 + r.IntN(12) {
			lines[i] += pick(r, vocabulary) + " "
		}
	}
	for _, pattern := range []string{`[a-z]+`, `\pL+`, `\b\w+\b`, `\pL+(?:'\pL+)?`} {
		m := newChecker(b, pattern).Matcher
		b.Run(pattern, func(b *testing.B) {
			var words []string
			total := 0
			for i := 0; b.Loop(); i++ {
				words = m.AppendAll(words[:0], lines[i%len(lines)])
				total += len(words)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(total), "ns/word")
		})
	}
}
