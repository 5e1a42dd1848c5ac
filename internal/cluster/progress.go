package cluster

import (
	"github.com/weir/weir/internal/exec"
	"github.com/weir/weir/internal/pack"
)

// progress tells the driver's monitor of each task of a step as it ends. A task that runs again is counted once.
type progress struct {
	monitor *exec.Monitor
	// running has the stages that are nodes, until all of their tasks have reported.
	running map[int]*runningNode
}

type runningNode struct {
	tasks    int
	reported map[int]bool
	end      func(error)
}

// follow starts the step's nodes, as an engine does not say when it does.
func (s *submission) follow() *progress {
	p := &progress{monitor: s.job.Monitor, running: map[int]*runningNode{}}
	for i, told := range s.told.Stages {
		if told.Ranging == 0 {
			p.running[i] = &runningNode{tasks: told.Tasks, reported: map[int]bool{}, end: p.monitor.StartNode(s.told.Step, told.Node)}
		}
	}
	s.built.OnReport = p.count
	return p
}

func (p *progress) count(stage, index int, encoded []byte) {
	node := p.running[stage]
	if node == nil || node.reported[index] {
		return
	}
	r, _ := pack.Value[report](encoded) // A damaged report fails the step at its end.
	p.monitor.Add(r.Figures)
	p.monitor.AddBytes(r.Bytes)
	if node.reported[index] = true; len(node.reported) == node.tasks {
		node.end(nil)
		delete(p.running, stage)
	}
}

func (p *progress) end(err error) {
	for _, node := range p.running {
		node.end(err)
	}
}
