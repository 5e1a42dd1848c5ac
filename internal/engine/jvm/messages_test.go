package jvm

import (
	"bytes"
	"strings"
	"testing"

	"github.com/weir/weir/internal/engine"
	"github.com/weir/weir/internal/engine/wire"
)

func reported(index int, report string) wire.Body { return wire.Body{}.Int(0).Int(index).Text(report) }

var twoTasks = engine.Job{Stages: []engine.Stage{{Partitions: 2}}}

func TestATaskThatRunsAgainCountsOnce(t *testing.T) {
	tally := newTally(twoTasks)
	for _, body := range []wire.Body{reported(0, "lost"), reported(0, "again")} {
		if _, err := tally.take(answer{wire.Reported, wire.Fields{Rest: body}}); err != nil {
			t.Fatal(err)
		}
	}
	if string(tally.reports[0][0]) != "again" {
		t.Errorf("%q", tally.reports)
	}
	if done, err := tally.take(answer{kind: wire.Done}); done || err == nil {
		t.Error("a job succeeds without the report of a task")
	}
}

func FuzzAnswers(f *testing.F) {
	var stream bytes.Buffer
	_ = wire.Write(&stream, wire.Started, wire.Body{}.Text("id").Text("url"), nil)
	_ = wire.Write(&stream, wire.Reported, reported(0, "a"), nil)
	_ = wire.Write(&stream, wire.Reported, reported(1, ""), nil)
	_ = wire.Write(&stream, wire.Done, nil, nil)
	f.Add(stream.Bytes())
	f.Fuzz(func(t *testing.T, stream []byte) {
		tally := newTally(twoTasks)
		for in := bytes.NewReader(stream); ; {
			kind, body, err := wire.Read(in, nil)
			if err != nil {
				return
			}
			if done, _ := tally.take(answer{kind, wire.Fields{Rest: body}}); done && (tally.reports[0][0] == nil || tally.reports[0][1] == nil) {
				t.Fatal("a job succeeds without the report of a task")
			}
		}
	})
}

func TestSecretsStayOffTheCommandLine(t *testing.T) {
	args := strings.Join(sparkArguments(engine.Settings{Name: "flow", Properties: map[string]string{
		"spark.master": "yarn", "spark.hadoop.fs.s3a.secret.key": "hidden", "spark.x.url": "db?password=hidden", "other": "hidden",
	}}), " ")
	if !strings.Contains(args, "--conf spark.master=yarn") || strings.Contains(args, "hidden") {
		t.Error(args)
	}
}
