package cli

import (
	"encoding/json"
	"fmt"

	"github.com/weir/weir"
)

const statsVersion = 1

type statsFile struct {
	Version int `json:"version"`
	weir.Span
	Flows []flowStats `json:"flows"`
}

type flowStats struct {
	weir.Stats
	Error string `json:"error,omitempty"`
}

func writeStats(path string, stats weir.CascadeStats) error {
	file := statsFile{Version: statsVersion, Span: stats.Span}
	for _, s := range stats.Flows {
		flow := flowStats{Stats: s}
		if s.Err != nil {
			flow.Error = s.Err.Error()
		}
		file.Flows = append(file.Flows, flow)
	}
	content, err := json.MarshalIndent(file, "", "  ")
	if err == nil {
		err = writeResult(path, append(content, '\n'))
	}
	if err != nil {
		return fmt.Errorf("writing the stats: %w", err)
	}
	return nil
}
