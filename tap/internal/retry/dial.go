package retry

import (
	"context"
	"net"
	"time"
)

const (
	dialTimeout  = 10 * time.Second
	stallTimeout = time.Minute
)

// Dial opens a connection on which a long silence is an error, which can be retried, and not a wait without end.
func Dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return impatientConn{conn}, nil
}

// impatientConn moves both deadlines at each call, as a reply is not overdue while its request is being sent.
type impatientConn struct{ net.Conn }

func (c impatientConn) Read(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(stallTimeout))
	return c.Conn.Read(p)
}

func (c impatientConn) Write(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(stallTimeout))
	return c.Conn.Write(p)
}
