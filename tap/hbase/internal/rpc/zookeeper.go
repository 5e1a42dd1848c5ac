package rpc

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"path"
	"strconv"
	"time"

	"github.com/go-zookeeper/zk"
	"github.com/tsuna/gohbase/pb"
	"google.golang.org/protobuf/proto"
)

// ZooKeeper is where a cluster says which servers have its two fixed roles.
type ZooKeeper struct {
	Hosts []string
	// Root is the cluster's node.
	Root string
}

// Meta finds the server of hbase:meta.
func (z ZooKeeper) Meta(ctx context.Context) (Server, error) {
	var found pb.MetaRegionServer
	err := z.get(ctx, "meta-region-server", &found)
	return Server{addressOf(found.Server), Regions}, err
}

// Master finds the active master.
func (z ZooKeeper) Master(ctx context.Context) (Server, error) {
	var found pb.Master
	err := z.get(ctx, "master", &found)
	return Server{addressOf(found.Master), Master}, err
}

func addressOf(name *pb.ServerName) string {
	return net.JoinHostPort(name.GetHostName(), strconv.Itoa(int(name.GetPort())))
}

func (z ZooKeeper) get(ctx context.Context, name string, into proto.Message) error {
	conn, _, err := zk.Connect(z.Hosts, 30*time.Second, zk.WithLogger(log.New(io.Discard, "", 0)))
	if err != nil {
		return fmt.Errorf("ZooKeeper: %w", err)
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, conn.Close)()
	content, _, err := conn.Get(path.Join(z.Root, name))
	switch {
	case errors.Is(err, zk.ErrNoNode):
		return fmt.Errorf("ZooKeeper has no %s: start HBase, or set znode to its zookeeper.znode.parent", path.Join(z.Root, name))
	case err != nil:
		return fmt.Errorf("cannot ask ZooKeeper, whose hosts and port the URL must have: %w", err)
	case len(content) < 5 || content[0] != 0xff:
		return errDamaged
	}
	// It starts with the name of the process that wrote it.
	return ParseMarked(content[min(5+int64(binary.BigEndian.Uint32(content[1:])), int64(len(content))):], into)
}

// ParseMarked reads a message as HBase stores them.
func ParseMarked(content []byte, into proto.Message) error {
	if message, isMarked := bytes.CutPrefix(content, []byte("PBUF")); !isMarked || proto.Unmarshal(message, into) != nil {
		return errDamaged
	}
	return nil
}
