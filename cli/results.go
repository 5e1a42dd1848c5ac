package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"
)

// How the files that flags name start.
const (
	jsonStart = "{\n  \"version\": "
	htmlStart = "<!DOCTYPE html>\n<html lang=\"en\" class=\"weir\">"
)

// checkResult refuses to overwrite anything but an earlier result that starts so. A slip, or a glob that follows the flag,
// would otherwise destroy a flow or its data.
func checkResult(path, start string) error {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || path == standardStream {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	found, err := io.ReadAll(io.LimitReader(file, int64(len(start))))
	if err == nil && len(found) > 0 && string(found) != start {
		err = fmt.Errorf("%s holds something else, and is left as it is: name another file, or delete it", path)
	}
	return err
}

// resultFlag names a file for writeResult, and refuses it before any work is done.
func resultFlag(path *string, start string) flagFunc {
	return func(value string) error {
		*path = value
		return checkResult(value, start)
	}
}

// show writes a command's result. A reader may leave early.
func show(text string) error {
	if _, err := os.Stdout.WriteString(text); !errors.Is(err, syscall.EPIPE) {
		return err
	}
	return nil
}

func writeResult(path string, content []byte) error {
	if path == standardStream {
		_, err := os.Stdout.Write(content)
		return err
	}
	start := jsonStart
	if bytes.HasPrefix(content, []byte(htmlStart)) {
		start = htmlStart
	}
	if err := checkResult(path, start); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o666)
}
