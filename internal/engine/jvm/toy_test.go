package jvm_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/weir/weir/internal/engine"
)

func TestMain(m *testing.M) {
	if engine.IsWorker() {
		fmt.Println("a line from before the greeting")
		engine.Serve(toy)
	}
	if name := os.Getenv(doomedVariable); name != "" {
		doomedDriver(name)
	}
	os.Exit(m.Run())
}

// script is the toy worker's payload.
type script struct {
	Edges []engine.Edge
	// Partitions are those of each stage.
	Partitions []int
	// Padding is the size of each task's first block.
	Padding int
	// Folder is where attempts leave marks.
	Folder string
	// Mishap befalls task 0 of the stage Victim.
	Mishap mishap
	Victim int
}

type mishap string

const (
	permanentError mishap = "permanent error"
	constantError  mishap = "constant error"
	constantCrash  mishap = "constant crash"
	firstDies      mishap = "the first attempt is killed"
	firstHangs     mishap = "the first attempt hangs"
	readsNothing   mishap = "reads nothing"
)

// story is the toy worker's report.
type story struct {
	Attempt, Split, Secret string
	Memory                 int64
	// Heard has the label of each block.
	Heard []string
}

const blocksEach = 3

func label(edge, producer, sequence int) string {
	return fmt.Sprintf("%d.%d.%d", edge, producer, sequence)
}

// toy writes some labelled blocks to each partition, and reports the labels that it read.
func toy(_ context.Context, task *engine.Task) ([]byte, error) {
	fmt.Println("a line from user code")
	var s script
	if err := json.Unmarshal(task.Payload, &s); err != nil {
		return nil, err
	}
	for sequence := range blocksEach {
		for e := len(s.Edges) - 1; e >= 0; e-- {
			if err := s.write(task, e, sequence); err != nil {
				return nil, err
			}
		}
	}
	victim := task.Stage == s.Victim && task.Index == 0
	if victim {
		if err := s.suffer(); err != nil {
			return nil, err
		}
	}
	told := story{Attempt: task.Attempt, Split: string(task.Split), Secret: os.Getenv("TOY_SECRET"), Memory: task.Memory}
	for !victim || s.Mishap != readsNothing {
		block, err := task.Read(nil)
		if err == io.EOF {
			break
		} else if err != nil {
			return nil, err
		}
		heard, padding, _ := bytes.Cut(block.Data, []byte(" "))
		if !bytes.HasPrefix(heard, fmt.Appendf(nil, "%d.%d.", block.Edge, block.Producer)) || len(padding) != 0 && len(padding) != s.Padding {
			return nil, &engine.Failure{Message: fmt.Sprintf("block %s came damaged", heard), Permanent: true}
		}
		told.Heard = append(told.Heard, string(heard))
	}
	task.Status(1, map[string]int64{"toy tasks": 1})
	return json.Marshal(told)
}

func (s script) write(task *engine.Task, e, sequence int) error {
	edge := s.Edges[e]
	if edge.From != task.Stage {
		return nil
	}
	data := []byte(label(e, task.Index, sequence) + " ")
	if sequence == 0 {
		data = append(data, make([]byte, s.Padding)...)
	}
	if edge.Broadcast {
		return task.Write(e, 0, data)
	}
	for partition := range s.Partitions[edge.To] {
		if err := task.Write(e, partition, data); err != nil {
			return err
		}
	}
	return nil
}

// suffer leaves a mark that is named after the process. The first attempt also leaves "first", with that name in it.
func (s script) suffer() error {
	switch s.Mishap {
	case "", readsNothing:
		return nil
	case permanentError:
		return &engine.Failure{Message: string(s.Mishap), Detail: []byte{0, 1, 0xff}, Permanent: true}
	}
	process := strconv.Itoa(os.Getpid())
	mark := filepath.Join(s.Folder, "attempt-"+process)
	if err := os.WriteFile(mark, []byte(process), 0o644); err != nil {
		return err
	}
	first := os.Link(mark, filepath.Join(s.Folder, "first")) == nil
	switch {
	case s.Mishap == constantError:
		return errors.New(string(s.Mishap))
	case s.Mishap == constantCrash:
		panic("in the toy")
	case first && s.Mishap == firstDies:
		return killAndWait(os.Getpid())
	case first && s.Mishap == firstHangs:
		time.Sleep(time.Hour)
	}
	return nil
}

func killAndWait(id int) error {
	process, err := os.FindProcess(id)
	if err == nil {
		err = process.Kill()
	}
	if err == nil {
		time.Sleep(time.Hour)
	}
	return errors.Join(err, errors.New("the toy outlived its death"))
}
