package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/weir/weir"
)

const statsVersion = 1

type statsFile struct {
	Version int         `json:"version"`
	Flows   []flowStats `json:"flows"`
}

type flowStats struct {
	weir.Stats
	Error string `json:"error,omitempty"`
}

func writeStats(path string, stats weir.Stats, failure error) error {
	flow := flowStats{Stats: stats}
	if failure != nil {
		flow.Error = failure.Error()
	}
	content, err := json.MarshalIndent(statsFile{Version: statsVersion, Flows: []flowStats{flow}}, "", "  ")
	if err == nil {
		err = writeResult(path, append(content, '\n'))
	}
	if err != nil {
		return fmt.Errorf("writing the stats: %w", err)
	}
	return nil
}

// writeResult writes a file that a flag names.
func writeResult(path string, content []byte) error {
	if path == standardStream {
		_, err := os.Stdout.Write(content)
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o666)
}
