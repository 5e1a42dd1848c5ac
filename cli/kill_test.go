//go:build unix

package cli

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weir/weir"
	"github.com/weir/weir/flowfile"
	"github.com/weir/weir/scheme/csv"
	"github.com/weir/weir/tap"
)

var killsFlag = flag.Int("kills", 8, "how often to kill the cascade")

// nightly has one-file, partitioned and appended sinks, a trap and a checkpoint. Each version of the sales changes
// every partition, so totals fails if it reads a mix.
var nightly = map[string]string{
	"clean": `
sources: {sales: {path: "${root}/sales", fields: {qty: int}}}
sinks: {sales: {path: "${out}/clean/", format: csv, partition: [shop]}}
traps: {sales: {path: "${out}/rejects.jsonl"}}`,
	"totals": `
sources: {clean: {path: "${out}/clean", format: csv, fields: {qty: int}}}
pipes:
  totals: [{from: clean}, {checkpoint: read}, {group: {by: [shop], aggregate: {qty: sum(qty)}}}]
  whole: [{from: clean}, {group: {by: [], aggregate: {n: count(), versions: countDistinct(version)}}}, {assert: n == 120 && versions == 1}]
sinks: {totals: {path: "${out}/totals.csv"}, whole: {path: "${out}/whole.csv"}}`,
	"collect": `
sources: {visits: {path: "${root}/visits", incremental: true}}
sinks: {visits: {path: "${out}/visits/", format: csv, mode: append}}`,
	"count": `
sources: {visits: {path: "${out}/visits/*.csv"}}
pipes: {counts: [{from: visits}, {group: {by: [shop], aggregate: {visits: count()}}}]}
sinks: {counts: {path: "${out}/counts.csv"}}`,
	"report": `
sources: {totals: {path: "${out}/totals.csv"}, counts: {path: "${out}/counts.csv"}}
pipes: {report: [{from: totals}, {join: {with: counts, by: [shop], kind: outer}}]}
sinks: {report: {path: "${out}/report/", format: csv, partition: [shop]}}`,
}

var nightlyOutputs = map[string][]string{
	"clean": {"clean"}, "totals": {"totals.csv", "whole.csv"}, "collect": {"visits"}, "count": {"counts.csv"}, "report": {"report"},
}

// shop is a folder with the cascade and its inputs.
type shop struct {
	*testing.T
	root             string
	random           *rand.Rand
	version, visitor int
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t testing.TB, path, content string, mode int) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o777))
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|mode, 0o666)
	must(t, err)
	_, err = file.WriteString(content)
	must(t, errors.Join(err, file.Close()))
}

func weirCommand(args ...string) *exec.Cmd {
	command := exec.Command("weir", args...)
	command.Env = append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	return command
}

// changeSales spreads the same number of records over other files and shops.
func (s *shop) changeSales() {
	must(s, os.RemoveAll(s.root+"/sales"))
	s.version++
	files, shops := 1+s.random.IntN(3), 2+s.random.IntN(6)
	for file := range files {
		content := "shop,qty,version\ns0,none,0\n"
		for range 120 / files {
			content += fmt.Sprintf("s%d,%d,%03d\n", s.random.IntN(shops), s.random.IntN(10), s.version)
		}
		write(s, fmt.Sprintf("%s/sales/%d.csv", s.root, file), content, os.O_TRUNC)
	}
}

// addVisits grows a file, or starts one.
func (s *shop) addVisits() {
	path, content := fmt.Sprintf("%s/visits/%d.csv", s.root, s.visitor/20), ""
	if _, err := os.Stat(path); err != nil {
		content = "shop,visitor\n"
	}
	for range 1 + s.random.IntN(5) {
		s.visitor++
		content += fmt.Sprintf("s%d,%d\n", s.random.IntN(8), s.visitor)
	}
	write(s, path, content, os.O_APPEND)
}

func (s *shop) command() *exec.Cmd {
	return weirCommand("run", s.root+"/flows", "-q", "-p", "root="+s.root, "-p", "out="+s.root+"/out", "--temp", s.root+"/out")
}

func (s *shop) cascade(out string) *weir.Cascade {
	cascade, err := flowfile.Cascade([]string{s.root + "/flows"}, map[string]string{"root": s.root, "out": s.root + "/" + out})
	must(s, err)
	return cascade
}

// rows reads an output as weir does. They are in order, without the header.
func (s *shop) rows(path string) []string {
	copied := filepath.Join(s.root, "copy.csv")
	flow, err := weir.Bind(weir.Source("in", tap.Files(s.root+"/"+path, csv.Scheme())), weir.Sink(weir.NewPipe("in"), tap.Files(copied, csv.Scheme())), weir.Force(true))
	must(s, err)
	if _, err := flow.Run(s.Context()); !errors.Is(err, fs.ErrNotExist) {
		must(s, err)
	} else {
		return nil
	}
	content, err := os.ReadFile(copied)
	must(s, err)
	return slices.Sorted(slices.Values(strings.Fields(string(content))[1:]))
}

// check compares each flow that is said to be up to date with a run from scratch, and returns how many are stale.
func (s *shop) check() (stale int) {
	must(s, os.RemoveAll(s.root+"/scratch"))
	_, err := s.cascade("scratch").Run(s.Context())
	must(s, err)
	verdicts, err := s.cascade("out").Stale(s.Context())
	must(s, err)
	for _, v := range verdicts {
		if v.Reason != "" {
			stale++
			continue
		}
		for _, output := range nightlyOutputs[v.Flow.Name()] {
			if got, want := s.rows("out/"+output), s.rows("scratch/"+output); !slices.Equal(got, want) {
				s.Fatalf("%s is up to date, but %s holds\n%v\nand from scratch\n%v", v.Flow.Name(), output, got, want)
			}
		}
	}
	rows, versions := s.rows("out/clean"), map[string]bool{}
	for _, row := range rows {
		versions[strings.Split(row, ",")[1]] = true
	}
	if rows != nil && (len(rows) != 120 || len(versions) != 1) {
		s.Fatalf("a reader sees %d records, of the versions %v", len(rows), versions)
	}
	return stale
}

// kill reports whether the cascade was still running at that moment.
func (s *shop) kill(after time.Duration) bool {
	var messages strings.Builder
	command := s.command()
	command.Stderr = &messages
	must(s, command.Start())
	timer := time.AfterFunc(after, func() { _ = command.Process.Kill() })
	err := command.Wait()
	if timer.Stop(); messages.Len() > 0 {
		s.Fatalf("%v: %s", err, &messages)
	}
	return err != nil
}

// names lists what is in a folder, with one name for all the part files of a folder.
func (s *shop) names(folder string) []string {
	found := map[string]bool{}
	must(s, fs.WalkDir(os.DirFS(s.root+"/"+folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && strings.HasPrefix(entry.Name(), "part-") {
			name = filepath.Join(filepath.Dir(name), "part")
		}
		found[name] = true
		return err
	}))
	return slices.Sorted(maps.Keys(found))
}

// For the long run: go test ./cli -run Killed -kills 200 -v
func TestAKilledCascadeEndsAsARunFromScratch(t *testing.T) {
	s := &shop{T: t, root: t.TempDir(), random: rand.New(rand.NewPCG(6, 9))}
	for name, flow := range nightly {
		write(t, s.root+"/flows/"+name+".yaml", "params: {root: null, out: null}"+flow, os.O_TRUNC)
	}
	must(t, os.Mkdir(s.root+"/out", 0o777))
	wanted, span := *killsFlag, 100*time.Millisecond
	if testing.Short() {
		wanted = 2
	}
	left, finished := map[string]int{}, true
	for kills := 0; kills < wanted; {
		if finished || s.random.IntN(3) == 0 {
			s.changeSales()
		}
		if finished || s.random.IntN(3) == 0 {
			s.addVisits()
		}
		// The moments follow the machine's speed, so that about one run in four gets to its end.
		if finished = !s.kill(time.Duration(s.random.Int64N(int64(span)))); finished {
			span -= span / 4
		} else {
			kills, span = kills+1, span+span/10
			for _, sign := range []string{".weir-lock", "journal", "committed-", ".weir-restart"} {
				if slices.ContainsFunc(s.names("out"), func(name string) bool { return strings.Contains(name, sign) }) {
					left[sign]++
				}
			}
		}
		if stale := s.check(); finished {
			s.wantTidy(stale)
		}
	}
	t.Logf("of %d kills, so many left each of these behind: %v", wanted, left)
	s.kill(time.Hour)
	s.wantTidy(s.check())
}

func (s *shop) wantTidy(stale int) {
	if got, want := s.names("out"), s.names("scratch"); stale > 0 || !slices.Equal(got, want) {
		s.Fatalf("after a whole run, %d flows are stale, and the outputs are\n%v\nand from scratch\n%v", stale, got, want)
	}
}

func TestOfEightRunsOneWritesAndTheOthersNameIt(t *testing.T) {
	root := t.TempDir()
	flow := fmt.Sprintf("sources: {text: {path: '-', format: lines}}\nsinks: {text: {path: %q, format: lines}}", root+"/out/")
	write(t, root+"/copy.yaml", flow, os.O_TRUNC)
	// Whichever gets the lock holds it until its input ends, which is once all the others have been refused.
	input, feed, err := os.Pipe()
	must(t, err)
	defer input.Close()
	defer feed.Close()
	ended := make(chan *exec.Cmd, 8)
	for range cap(ended) {
		command := weirCommand("run", "-q", root+"/copy.yaml")
		command.Stdin, command.Stderr = input, new(strings.Builder)
		must(t, command.Start())
		go func() {
			_ = command.Wait()
			ended <- command
		}()
	}
	var refused []*exec.Cmd
	for range cap(ended) - 1 {
		refused = append(refused, <-ended)
	}
	_, err = feed.WriteString("one line\n")
	must(t, errors.Join(err, feed.Close()))
	holder := <-ended
	for _, other := range refused {
		message := fmt.Sprint(other.Stderr)
		if other.ProcessState.ExitCode() != exitFailed || !strings.Contains(message, fmt.Sprintf(`the flow "copy" (process %d on`, holder.Process.Pid)) {
			t.Errorf("a second run ended with %v: %s", other.ProcessState, message)
		}
	}
	parts, _ := filepath.Glob(root + "/out/part-*")
	if !holder.ProcessState.Success() || len(parts) != 1 {
		t.Fatalf("the holder ended with %v and wrote %v: %s", holder.ProcessState, parts, holder.Stderr)
	}
	if content, _ := os.ReadFile(parts[0]); string(content) != "one line\n" {
		t.Errorf("the output is %q", content)
	}
}

// BenchmarkUpToDate times the command on 200 flows, in 50 chains of 4, over 10,000 files, and find -ls on those files.
func BenchmarkUpToDate(b *testing.B) {
	b.Chdir(b.TempDir())
	yesterday := time.Now().Add(-24 * time.Hour)
	for n := range 200 {
		for file := range 50 {
			path := fmt.Sprintf("in/%d/%d.csv", n, file)
			write(b, path, "shop,qty\nnorth,3\n", os.O_TRUNC)
			must(b, os.Chtimes(path, yesterday, yesterday))
		}
		paths := fmt.Sprint("in/", n)
		if n%4 > 0 {
			paths += fmt.Sprintf(", out/%d.csv", n-1)
		}
		write(b, fmt.Sprintf("flows/%d.yaml", n), fmt.Sprintf(`
sources: {sales: {path: [%s], fields: {qty: int}}}
pipes: {totals: [{from: sales}, {filter: qty > 0}, {group: {by: [shop], aggregate: {qty: sum(qty)}}}]}
sinks: {totals: {path: out/%d.csv}}`, paths, n), os.O_TRUNC)
	}
	must(b, weirCommand("run", "flows").Run())
	for _, args := range [][]string{{"weir", "run", "flows"}, {"weir", "status", "flows"}, {"find", "in", "-ls"}} {
		b.Run(args[0]+"-"+args[1], func(b *testing.B) {
			for b.Loop() {
				must(b, exec.Command(args[0], args[1:]...).Run())
			}
		})
	}
}
