package hdfs

import (
	"context"
	"io"
	"net"

	"github.com/colinmarc/hdfs/v2"

	"github.com/weir/weir/tap/internal/retry"
)

// session is a client with one user at a time. The client makes its calls one by one, takes no context, and shuns
// a name node for seconds after a fault. So sessions are pooled, cut off to interrupt them, and replaced when they fail.
type session struct {
	*hdfs.Client
	// sever closes the session's connections, and lets it make no more.
	sever context.CancelFunc
	// detach ends the tie to its user's context. It returns false if that has severed the session.
	detach func() bool
}

// acquire returns a session that is cut off if ctx ends before release or discard.
func (c *cluster) acquire(ctx context.Context) (*session, error) {
	select {
	case s := <-c.idle:
		s.detach = context.AfterFunc(ctx, s.sever)
		return s, nil
	default:
	}
	life, sever := context.WithCancel(context.Background())
	s := &session{sever: sever, detach: context.AfterFunc(ctx, sever)}
	options := c.options
	options.DatanodeDialFunc = func(_ context.Context, network, address string) (net.Conn, error) {
		conn, err := c.dial(life, network, address)
		if err != nil {
			return nil, err
		}
		return sessionConn{conn, context.AfterFunc(life, func() { conn.Close() })}, nil
	}
	options.NamenodeDialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := options.DatanodeDialFunc(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return &nameNodeConn{Conn: conn}, nil
	}
	var err error
	if s.Client, err = hdfs.NewClient(options); err != nil {
		s.detach()
		sever()
		return nil, err
	}
	return s, nil
}

// release keeps a session for the next user, unless it has met a fault.
func (c *cluster) release(s *session, outcome error) {
	if s.detach() && (outcome == nil || !isPassing(outcome)) {
		select {
		case c.idle <- s:
			return
		default:
		}
	}
	s.discard()
}

// discard also stops the renewal of the session's leases.
func (s *session) discard() {
	s.detach()
	s.sever()
	_ = s.Close()
}

// call runs requests that are safe to repeat.
func (c *cluster) call(ctx context.Context, requests func(*session) error) error {
	return c.retry(ctx, func() error {
		s, err := c.acquire(ctx)
		if err != nil {
			return err
		}
		err = requests(s)
		c.release(s, err)
		return err
	})
}

func (c *cluster) retry(ctx context.Context, try func() error) error {
	return retry.Do(ctx, c.patience, isPassing, try)
}

type sessionConn struct {
	net.Conn
	forget func() bool
}

// Read never reports a plain end: no exchange ends with one, and the client would take it for the end of a block.
func (c sessionConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if err == io.EOF {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

func (c sessionConn) Close() error {
	c.forget()
	return c.Conn.Close()
}

// nameNodeConn refuses a server that speaks another protocol. The client would take the "HTTP" of a web port
// for the length of a reply, and allocate a gigabyte.
type nameNodeConn struct {
	net.Conn
	answered bool
}

func (c *nameNodeConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if n > 0 && !c.answered {
		if c.answered = true; p[0] != 0 { // The first reply is far below 16 MB.
			return 0, errNotRPC
		}
	}
	return n, err
}
