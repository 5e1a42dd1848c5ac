package cluster

import (
	"runtime"
	"strings"
	"testing"
)

func TestTasksAndPartitions(t *testing.T) {
	for _, c := range []struct {
		volume            int64
		slots             int
		tasks, partitions int64
	}{
		{0, 2, 0, 1},
		{1 << 20, 1600, 1, 1},
		{1 << 30, 2, 2, 2},
		{3 << 30, 2, 6, 4},
		{10 << 30, 1600, 640, 640},
		{100 << 30, 2, 200, 25},
		{10e12, 1600, 18627, 3200},
	} {
		tasks := divideUp(c.volume, taskSize(c.volume, 0, c.slots))
		if partitions := partitionCount(tasks, c.slots); tasks != c.tasks || partitions != c.partitions {
			t.Errorf("%+v: got %d tasks and %d partitions", c, tasks, partitions)
		}
	}
}

func TestTheWorkerMustBeForLinux(t *testing.T) {
	for _, c := range []struct{ named, system, want string }{
		{"", "darwin", "it is built for darwin"},
		{"settings_test.go", "darwin", "settings_test.go is no program for Linux"},
		{"absent", "linux", "absent is no program for Linux"},
	} {
		if _, err := workerBinary(c.named, c.system); err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), "GOOS=linux") {
			t.Errorf("%+v: %v", c, err)
		}
	}
	if runtime.GOOS == "linux" {
		self, _ := workerBinary("", "linux")
		if got, err := workerBinary(self, "windows"); got != self || err != nil {
			t.Errorf("got %q, %v", got, err)
		}
	}
}
