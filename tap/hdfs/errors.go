package hdfs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"slices"
	"strings"
	"syscall"

	"github.com/colinmarc/hdfs/v2"

	"github.com/weir/weir/tap/store"
)

var (
	errErasureCoded = errors.New("erasure coding is not supported: use a folder with replication (hdfs ec -setPolicy -replicate)")
	errIsFolder     = errors.New("a folder is in the way")
	errIsFile       = errors.New("a file is in the way of its folder")
	errNotRPC       = errors.New("this is not a name node's RPC port: use the one in fs.defaultFS, which is often 8020 or 9000")
	errDataLost     = errors.New("the data nodes lost part of the file while it was being written: run the flow again")
)

// exception returns the short name of the Java exception behind an error, and the first line of its message.
func exception(err error) (name, message string) {
	// The client turns this one into a local error.
	if errors.Is(err, syscall.ENOTDIR) {
		return "ParentNotDirectoryException", errIsFile.Error()
	}
	remote, ok := errors.AsType[interface {
		error
		hdfs.Error
	}](err)
	if !ok {
		return "", ""
	}
	message, _, _ = strings.Cut(remote.Message(), "\n")
	return remote.Exception()[strings.LastIndex(remote.Exception(), ".")+1:], message
}

// isMissing is true for a path below a file too.
func isMissing(err error) bool {
	name, _ := exception(err)
	return errors.Is(err, fs.ErrNotExist) || name == "FileNotFoundException" || name == "ParentNotDirectoryException"
}

// isPassing takes an unknown error for a fault of the network, as the client keeps only the text of many of those.
func isPassing(err error) bool {
	if name, _ := exception(err); name != "" {
		return slices.Contains([]string{"RetriableException", "StandbyException", "SafeModeException", "NotReplicatedYetException"}, name)
	}
	_, held := errors.AsType[*store.HeldError](err)
	return !held && !slices.ContainsFunc([]error{
		fs.ErrNotExist, fs.ErrExist, fs.ErrPermission, fs.ErrInvalid, syscall.ENOTEMPTY, hdfs.ErrErasureCoded,
		store.ErrChanged, errErasureCoded, errIsFolder, errIsFile, errNotRPC, errDataLost, errLockLost,
	}, func(lasting error) bool { return errors.Is(err, lasting) })
}

// explain names the path that an error is about, and says what to do. It keeps nil.
func (c *cluster) explain(path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("hdfs://%s%s: %w", c.host, path, c.reason(err))
}

func (c *cluster) reason(err error) error {
	if inner, ok := err.(*fs.PathError); ok { //nolint:errorlint // Only the outermost repeats the path.
		err = inner.Err
	}
	name, message := exception(err)
	_, broken := errors.AsType[*net.OpError](err)
	nodes := strings.Join(c.options.Addresses, ", ")
	switch {
	case errors.Is(err, context.Canceled), errors.Is(err, store.ErrChanged):
		return err
	case errors.Is(err, hdfs.ErrErasureCoded):
		return errErasureCoded
	case name == "FileNotFoundException":
		return fs.ErrNotExist
	case name != "":
		return fmt.Errorf("the name node refused (%s: %s)", name, message)
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("%w: check the permissions with hdfs dfs -ls, and the user (HADOOP_USER_NAME, or klist)", fs.ErrPermission)
	case strings.Contains(err.Error(), errNotRPC.Error()):
		return errNotRPC
	case strings.Contains(err.Error(), "SASL handshake"):
		return fmt.Errorf("the name node at %s did not accept the credentials: run kinit, or renew the token (%w)", nodes, err)
	case strings.Contains(err.Error(), "no available namenodes"):
		return fmt.Errorf("the name node is not reachable at %s: check the URL's host and RPC port, and HADOOP_CONF_DIR (%w)", nodes, err)
	case broken || errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("a connection to the cluster failed: check that %s is the name node's RPC address, "+
			"and that the data nodes are reachable (%w)", nodes, err)
	}
	return err
}
