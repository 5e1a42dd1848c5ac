// Package rpc speaks HBase's protocol, with gohbase's generated messages. That module's own client is not used:
// it repeats a scanner's lost request blindly, which skips rows, and it ends the process on some errors.
package rpc

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/tsuna/gohbase/pb"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
)

// The services that a server may offer.
const (
	Regions = "ClientService"
	Master  = "MasterService"
)

// Server is one service at a host and port.
type Server struct{ Address, Service string }

// Client makes calls, each on a connection that it has to itself for the time. It is safe for concurrent use.
type Client struct {
	// User is who the server is told that this is. Nothing proves it.
	User string
	// Timeout bounds each call.
	Timeout time.Duration

	mutex sync.Mutex
	idle  map[Server][]net.Conn
}

// Call sends a request and fills in its response. cells is the block of them that follows that, if any does.
func (c *Client) Call(ctx context.Context, to Server, method string, request, response proto.Message) (cells []byte, err error) {
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	conn, greeting, err := c.take(ctx, to)
	if err != nil {
		return nil, err
	}
	stop := context.AfterFunc(ctx, func() { _ = conn.Close() })
	header := &pb.RequestHeader{CallId: new(uint32(1)), MethodName: &method, RequestParam: new(true), Timeout: new(uint32(c.Timeout.Milliseconds()))}
	var frame []byte
	if _, err = conn.Write(appendSized(greeting, appendDelimited(appendDelimited(nil, header), request))); err == nil {
		frame, err = readFrame(conn)
	}
	if err == nil {
		cells, err = Parse(frame, response)
	}
	if stop() && err == nil {
		c.give(to, conn)
		return cells, nil
	}
	_ = conn.Close()
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return nil, fmt.Errorf("server %s: %w", to.Address, err)
	}
	return cells, nil
}

// take also returns what a new connection must start with.
func (c *Client) take(ctx context.Context, to Server) (conn net.Conn, greeting []byte, err error) {
	c.mutex.Lock()
	if idle := c.idle[to]; len(idle) > 0 {
		conn, c.idle[to] = idle[len(idle)-1], idle[:len(idle)-1]
	}
	c.mutex.Unlock()
	if conn != nil {
		return conn, nil, nil
	}
	conn, err = new(net.Dialer).DialContext(ctx, "tcp", to.Address)
	// It is version 0, with simple authentication.
	return conn, appendSized([]byte("HBas\x00\x50"), Marshal(&pb.ConnectionHeader{
		UserInfo: &pb.UserInformation{EffectiveUser: &c.User}, ServiceName: &to.Service,
		CellBlockCodecClass: new("org.apache.hadoop.hbase.codec.KeyValueCodec"),
	})), err
}

func (c *Client) give(to Server, conn net.Conn) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.idle == nil {
		c.idle = map[Server][]net.Conn{}
	}
	c.idle[to] = append(c.idle[to], conn)
}

// Close ends the connections, once no call is under way.
func (c *Client) Close() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, idle := range c.idle {
		for _, conn := range idle {
			_ = conn.Close()
		}
	}
	c.idle = nil
}

// Marshal encodes a message that has all of its required fields. Any other is a mistake in the program.
func Marshal(m proto.Message) []byte {
	encoded, err := proto.Marshal(m)
	if err != nil {
		panic(err)
	}
	return encoded
}

func appendDelimited(dst []byte, m proto.Message) []byte {
	return protowire.AppendBytes(dst, Marshal(m))
}

func appendSized(dst, content []byte) []byte {
	return append(binary.BigEndian.AppendUint32(dst, uint32(len(content))), content...)
}

// largestFrame is the most that a server lets one row be.
const largestFrame = 1 << 30

var errDamaged = errors.New("the answer is not in HBase's protocol")

func readFrame(r io.Reader) ([]byte, error) {
	var size uint32
	if err := binary.Read(r, binary.BigEndian, &size); err != nil {
		return nil, err
	}
	if size > largestFrame {
		return nil, errDamaged
	}
	frame := make([]byte, size)
	_, err := io.ReadFull(r, frame)
	return frame, err
}

// Parse reads a server's frame.
func Parse(frame []byte, response proto.Message) (cells []byte, err error) {
	cut := func(m proto.Message) bool {
		content, length := protowire.ConsumeBytes(frame)
		frame = frame[max(length, 0):]
		return length >= 0 && proto.Unmarshal(content, m) == nil
	}
	var header pb.ResponseHeader
	switch {
	case !cut(&header):
	case header.Exception != nil:
		return nil, &Exception{header.Exception.GetExceptionClassName(), header.Exception.GetStackTrace(), header.Exception.GetDoNotRetry()}
	case cut(response) && len(frame) == int(header.GetCellBlockMeta().GetLength()):
		return frame, nil
	}
	return nil, errDamaged
}

// Exception is a server's refusal.
type Exception struct {
	Class, Trace string
	DoNotRetry   bool
}

// Name is the class's, without its package.
func (e *Exception) Name() string { return e.Class[strings.LastIndexByte(e.Class, '.')+1:] }

func (e *Exception) Error() string {
	first, _, _ := strings.Cut(e.Trace, "\n")
	return e.Name() + ": " + strings.TrimPrefix(first, e.Class+": ")
}

// IsTransient reports whether a later try may succeed, with the regions located anew and a new scanner.
func IsTransient(err error) bool {
	e, isException := errors.AsType[*Exception](err)
	if !isException {
		return true
	}
	switch e.Name() {
	case "UnknownScannerException", "ScannerResetException", "OutOfOrderScannerNextException":
		return true
	// These come without the flag when they are for one action of many.
	case "NoSuchColumnFamilyException", "AccessDeniedException", "FailedSanityCheckException", "DoNotRetryIOException":
		return false
	}
	return !e.DoNotRetry
}
