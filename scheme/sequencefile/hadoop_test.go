package sequencefile

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weir/weir/scheme"
	"github.com/weir/weir/scheme/internal/typed/typedtest"
)

// hadoop runs testdata/Peer.java, and reports whether Hadoop had zstd.
func hadoop(t *testing.T, action, folder string) (hasZstd bool) {
	t.Helper()
	var complaints strings.Builder
	command := exec.Command("java", "-Dfile.encoding=UTF-8", "-cp", hadoopClassPath(t), "testdata/Peer.java", action, folder)
	command.Stderr = &complaints
	output, err := command.Output()
	if err != nil {
		t.Fatalf("Peer.java %s: %v\n%s", action, err, &complaints)
	}
	return !strings.Contains(string(output), "no zstd")
}

func hadoopClassPath(t *testing.T) string {
	t.Helper()
	classPath := os.Getenv("WEIR_TEST_HADOOP_CLASSPATH")
	if classPath == "" {
		t.Skip("skipped: needs Hadoop; run it under dev/with hdfs")
	}
	return classPath
}

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

// listed returns the records that Hadoop wrote to a file, or found in it.
func listed(t *testing.T, path string) []string {
	t.Helper()
	lines := strings.Split(strings.ReplaceAll(string(readFile(t, strings.TrimSuffix(path, "seq")+"txt")), "\r", ""), "\n")
	return lines[:len(lines)-1]
}

func TestReadsWhatHadoopWrites(t *testing.T) {
	folder := t.TempDir()
	if !hadoop(t, "write", folder) {
		t.Log("this Hadoop cannot write zstd")
	}
	paths, _ := filepath.Glob(filepath.Join(folder, "*.seq"))
	if len(paths) < 36 {
		t.Fatalf("only %d files were written", len(paths))
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			for _, splitSize := range []int64{0, 301} {
				got := read(t, Options{}, scheme.Request{SplitSize: splitSize}, readFile(t, path))
				typedtest.WantRows(t, append(got.Rejects, got.Rows...), listed(t, path)...)
			}
		})
	}
}

func TestHadoopReadsWhatWeWrite(t *testing.T) {
	hadoopClassPath(t)
	folder, want := t.TempDir(), map[string][]string{}
	add := func(name string, options Options, specs []string, rows ...string) {
		path := filepath.Join(folder, name+".seq")
		if want[path] = rows; os.WriteFile(path, write(t, options, specs, rows...), 0o600) != nil {
			t.Fatalf("cannot write %s", path)
		}
	}
	for _, options := range everyCompression() {
		name := options.Compression + "-" + options.CompressionType
		add(name, options, numberedText, append(numbered(2000), "0|"+strings.Repeat("larger than Hadoop's buffers ", 20_000), "1|")...)
		add(name+"-empty", options, numberedText)
		options.ValueClass = "NullWritable"
		add(name+"-null", options, numberedText, "1|∅", "2|∅")
	}
	for _, c := range extremes {
		add(c.class, Options{KeyClass: c.class, ValueClass: c.class}, []string{"key " + c.stored, "value " + c.stored}, fmt.Sprintf("%s|%s", c.least, c.greatest))
	}
	hasZstd := hadoop(t, "read", folder)
	for path, rows := range want {
		t.Run(filepath.Base(path), func(t *testing.T) {
			if !hasZstd && strings.HasPrefix(filepath.Base(path), "zstd") {
				t.Skip("skipped: this Hadoop cannot read zstd")
			}
			typedtest.WantRows(t, listed(t, path), rows...)
		})
	}
}
