package engine

import (
	"bytes"
	"context"
	"errors"
	"io"
	"testing"

	"github.com/weir/weir/internal/engine/wire"
)

func conversation(last wire.Kind) []byte {
	stream := bytes.NewBufferString(wire.Greeting)
	_ = wire.Write(stream, wire.Task, wire.Body{}.Int(1).Int(2).Text("a").Long(1<<30).Int(0).Text("").Text("payload").Text("split").TextMap(nil), nil)
	_ = wire.Write(stream, wire.Block, wire.Body{}.Int(0).Int(0), []byte("data"))
	_ = wire.Write(stream, last, nil, nil)
	return stream.Bytes()
}

func concatenate(_ context.Context, task *Task) (all []byte, err error) {
	for {
		block, err := task.Read(nil)
		if err == io.EOF {
			return all, nil
		} else if err != nil {
			return nil, err
		}
		all = append(all, block.Data...)
	}
}

func lastFrame(t *testing.T, output *bytes.Buffer) (kind wire.Kind, body []byte) {
	err := wire.ReadGreeting(output)
	for err == nil && output.Len() > 0 {
		kind, body, err = wire.Read(output, nil)
	}
	if err != nil {
		t.Fatal(err)
	}
	return kind, body
}

func TestInputThatIsCutShortIsNoSuccess(t *testing.T) {
	whole := conversation(wire.End)
	for size := range len(whole) + 1 {
		var output bytes.Buffer
		err := serve(bytes.NewReader(whole[:size]), &output, concatenate)
		kind, body := lastFrame(t, &output)
		if succeeded := err == nil && kind == wire.Report && string(body) == "data"; succeeded != (size == len(whole)) || err != nil && kind == wire.Report {
			t.Errorf("%d of %d bytes give %v and the frame %c", size, len(whole), err, kind)
		}
	}
}

func TestAPlainErrorMayBeRetried(t *testing.T) {
	var output bytes.Buffer
	_ = serve(bytes.NewReader(conversation(wire.Kill)), &output, concatenate)
	_, body := lastFrame(t, &output)
	if failure, is := errors.AsType[*Failure](DecodeFailure(body)); !is || failure.Permanent || failure.Message != wire.ErrDamaged.Error() {
		t.Errorf("%+v", failure)
	}
}

func TestJobsThatNoEngineCanRun(t *testing.T) {
	splits := Stage{Splits: make([]Split, 1)}
	for name, job := range map[string]Job{
		"no stage":      {},
		"no task":       {Stages: []Stage{{}}},
		"a cycle":       {Stages: []Stage{{Partitions: 1}}, Edges: []Edge{{}}},
		"no such stage": {Stages: []Stage{splits}, Edges: []Edge{{To: 1}}},
		"no partition":  {Stages: []Stage{splits, splits}, Edges: []Edge{{To: 1}}},
	} {
		if job.Check() == nil {
			t.Errorf("a job with %s is accepted", name)
		}
	}
}

func FuzzTask(f *testing.F) {
	f.Add(conversation(wire.End))
	f.Fuzz(func(t *testing.T, stream []byte) {
		_ = DecodeFailure(stream)
		if task, _, err := readTask(bytes.NewReader(stream)); err == nil {
			if all, _ := concatenate(t.Context(), task); len(all)+len(task.Payload)+len(task.Split) > len(stream) {
				t.Error("more was read than was sent")
			}
		}
	})
}
