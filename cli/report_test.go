package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

// markup ends whatever element or attribute it is in, and then fetches from the test's server. It is a file's name too.
const markup = `'><img src=fetched class=injected>`

// inspector measures the report in a frame, as a headless window cannot be as narrow as a phone.
const inspector = `<!DOCTYPE html><iframe src="/report" style="width: 340px; border: 0" onload="inspect(contentDocument)"></iframe>
<script>
function inspect(page) {
	const all = selector => [...page.querySelectorAll(selector)];
	const overflow = () => page.documentElement.scrollWidth - page.documentElement.clientWidth;
	const cut = () => all(".picture > div").filter(pane => pane.scrollWidth > pane.clientWidth).length;
	all("details").forEach(details => details.open = true);
	const fitted = {overflow: overflow(), cut: cut()};
	all("input").forEach(box => box.click());
	document.title = encodeURIComponent(JSON.stringify({
		fitted, fullSize: {overflow: overflow(), cut: cut()},
		injected: all(".injected, img, script").length,
		resources: page.defaultView.performance.getEntriesByType("resource").map(entry => entry.name),
		texts: Object.fromEntries(["h2", "li", "pre", "pre.error", "td", "svg text", "svg title"].map(s => [s, all(s).map(e => e.textContent).join("\n")])),
	}));
}
</script>`

type inspection struct {
	// Overflow is how many pixels the page scrolls sideways, and Cut is how many pictures do.
	Fitted, FullSize struct{ Overflow, Cut int }
	Injected         int
	Resources        []string
	// Texts are by selector.
	Texts map[string]string
}

func TestReportInABrowser(t *testing.T) {
	named := os.Getenv("WEIR_TEST_CHROMIUM")
	browser, err := exec.LookPath(cmp.Or(named, "chromium"))
	if err != nil && named == "" {
		t.Skip("it needs chromium on the PATH, or WEIR_TEST_CHROMIUM")
	} else if err != nil {
		t.Fatal(err)
	}
	closing, long := "</pre></title></text></svg>"+markup, strings.Repeat("w", 150)
	got := inspect(t, browser, reportOf(t, map[string]string{
		markup + ".csv": "station,height\nnorth,1\nsouth," + closing + long + "\n",
		"trapped.yaml": fmt.Sprintf(`
name: %[1]q
sources: {%[1]q: {path: %[2]q, fields: {height: int}}}
pipes:
  %[3]s: [{from: %[1]q}, {filter: %[4]q}]
  joined: [{from: %[1]q}, {join: {with: %[3]s, by: [station], prefix: other_}}]
sinks: {joined: {path: %[5]q}, %[3]s: {path: %[3]s.csv}}
traps: {"*": {path: rejects.jsonl}}`, closing+long, markup+".csv", long, `station != "`+closing+`"`, markup+".jsonl"),
		"untrapped.yaml": fmt.Sprintf(`
sources: {tides: {path: %q, fields: {height: int}}}
sinks: {tides: {path: untrapped.csv}}`, markup+".csv"),
	}))

	if got.Injected > 0 || len(got.Resources) > 0 {
		t.Errorf("text became %d elements, and the page loaded %q", got.Injected, got.Resources)
	}
	for selector, want := range map[string]string{
		"h2": closing, "li": markup + ".jsonl", "pre": "south," + closing, "pre.error": markup + ".csv:3",
		"td": closing, "svg text": "</pre></title>", "svg title": closing,
	} {
		if !strings.Contains(got.Texts[selector], want) {
			t.Errorf("no %s shows %q:\n%s", selector, want, got.Texts[selector])
		}
	}
	if got.Fitted.Overflow > 0 || got.Fitted.Cut > 0 {
		t.Errorf("the page does not fit a narrow window: %+v", got.Fitted)
	}
	if got.FullSize.Overflow > 0 || got.FullSize.Cut == 0 {
		t.Errorf("at full size, the pictures should scroll and the page should not: %+v", got.FullSize)
	}
}

// reportOf runs a folder of files, in which one flow fails.
func reportOf(t *testing.T, files map[string]string) string {
	t.Helper()
	run := exec.CommandContext(t.Context(), "weir", "run", ".", "--report", "-")
	run.Dir = t.TempDir()
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(run.Dir, name), []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	var page, said strings.Builder
	run.Stdout, run.Stderr = &page, &said
	if err := run.Run(); !strings.Contains(said.String(), "1 done, 1 failed") {
		t.Fatalf("%v\n%s", err, &said)
	}
	return page.String()
}

func inspect(t *testing.T, browser, page string) (got inspection) {
	t.Helper()
	// The page's policy would hide a fault in the escaping.
	page = strings.Replace(page, "Content-Security-Policy", "none", 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, map[string]string{"/": inspector, "/report": page}[r.URL.Path])
	}))
	defer server.Close()
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--user-data-dir=" + t.TempDir(),
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // It does not start as root otherwise.
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	command, said := exec.CommandContext(ctx, browser, append(args, "--dump-dom", server.URL)...), new(strings.Builder)
	command.Stderr, command.WaitDelay = said, 10*time.Second
	dom, err := command.Output()
	title := regexp.MustCompile(`<title>(.*)</title>`).FindSubmatch(dom)
	if title == nil {
		t.Fatalf("the page was not inspected: %v\n%s", err, said)
	}
	found, err := url.PathUnescape(string(title[1]))
	if err = cmp.Or(err, json.Unmarshal([]byte(found), &got)); err != nil {
		t.Fatal(err)
	}
	return got
}
