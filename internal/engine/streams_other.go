//go:build !unix

package engine

import (
	"errors"
	"os"
)

func takeStandardStreams() (in, out *os.File, err error) {
	return nil, nil, errors.New("a cluster's workers need a Unix system")
}
