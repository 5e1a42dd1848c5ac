package glance

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/weir/weir/flowfile"
	"github.com/weir/weir/tap"
	"github.com/weir/weir/tuple"
)

// requestPattern takes a web server's line in the common or the combined format.
const requestPattern = `^(?P<ip>\S+) \S+ (?P<user>\S+) \[(?P<time>[^\]]+)\] "(?P<method>[^ "]*) ?(?P<path>[^ "]*)[^"]*" (?P<status>\d{3}) (?:-|(?P<bytes>\d+))`

// Starter returns a flow file that sums up the data, for its user to change.
func (s *Sample) Starter() string {
	flow := s.starter("out/")
	file, err := flowfile.Parse("", []byte(flow))
	if err == nil {
		_, err = file.Bind(nil)
	}
	if _, overlaps := errors.AsType[*tap.OverlapError](err); overlaps {
		// Folders and wildcards pass over this name.
		return s.starter("_out/")
	}
	return flow
}

func (s *Sample) starter(out string) string {
	name := s.Name()
	pipe := "summary"
	if name == pipe {
		pipe = "totals"
	}
	var steps strings.Builder
	for _, step := range s.firstSteps() {
		steps.WriteString("    - " + step + "\n")
	}
	return s.Declaration() + fmt.Sprintf(`pipes:
  %[1]s:
    - from: %[2]s
%[3]ssinks:
  %[1]s: {path: %[4]s}
# Bad records are set aside here. Without a trap, the first one fails the flow.
traps:
  "*": {path: %[5]s}
`, pipe, name, &steps, scalar(out+name+"-"+pipe+".csv"), scalar(out+name+"-rejects.jsonl"))
}

func (s *Sample) firstSteps() []string {
	if s.format == "lines" {
		return s.stepsForLines()
	}
	fields, _ := s.suggestions()
	count, key := s.unused("records"), s.category(fields)
	aggregates := count + ": count()"
	for _, f := range fields[:min(len(fields), mostDeclared)] {
		if f.Type.IsNumber() && f.Type != tuple.Int && isIdentifier(f.Name) {
			aggregates += fmt.Sprintf(", %s: sum(%s)", s.unused("total_"+f.Name), f.Name)
			break
		}
	}
	steps := []string{fmt.Sprintf("group: {by: %s, aggregate: {%s}}", list(key), aggregates)}
	if len(key) > 0 {
		steps = append(steps, fmt.Sprintf("sort: [-%s]", count))
	}
	return steps
}

// isIdentifier reports whether an expression takes a word for the name of a field.
func isIdentifier(name string) bool {
	return firstWord(name, "_") == name &&
		!slices.Contains([]string{"nil", "in", "not", "and", "or", "let", "if", "else", "params", "matches", "contains", "startsWith", "endsWith"}, name)
}

// unused returns a name that no field has.
func (s *Sample) unused(name string) string {
	for s.Fields.Index(name) >= 0 {
		name += "_"
	}
	return name
}

// category returns the string field with the fewest distinct values above one, if any has some twice.
func (s *Sample) category(fields []suggestion) (key []string) {
	fewest := len(s.Rows)
	for i, f := range s.Fields {
		distinct := len(slices.Compact(slices.Sorted(slices.Values(s.values(i)))))
		if distinct > 1 && distinct < fewest && staysString(f, fields) {
			key, fewest = []string{f.Name}, distinct
		}
	}
	return key
}

func staysString(f tuple.Field, fields []suggestion) bool {
	at := slices.IndexFunc(fields, func(s suggestion) bool { return s.Name == f.Name })
	return f.Type == tuple.String && f.Name != "" && (at < 0 || fields[at].Type == tuple.String)
}

func (s *Sample) stepsForLines() []string {
	lines, requests := s.values(s.Fields.Index("line")), 0
	request := regexp.MustCompile(requestPattern)
	for _, line := range lines {
		if request.MatchString(line) {
			requests++
		}
	}
	// The trap takes a few other lines.
	if requests == 0 || requests < len(lines)*19/20 {
		return []string{`tokenize: {field: line, pattern: '\pL+', as: word}`, "group: {by: [word], aggregate: {times: count()}}", "sort: [-times, word]"}
	}
	return []string{
		fmt.Sprintf("parse:\n        field: line\n        pattern: '%s'\n        fields: {status: int, bytes: int, time: {type: time, format: %q}}", requestPattern, logTime),
		"group: {by: [ip], aggregate: {hits: count(), errors: countIf(status >= 400), bytes: sum(bytes), last_seen: max(time)}}",
		"sort: [-hits, ip]",
	}
}
