package remotetest

import (
	"bytes"
	"net"
	"sync"
	"testing"
)

// Fault is one break of a connection. Only one of its fields is set.
type Fault struct {
	// Request is lost if it holds this text.
	Request string
	// ReplyTo loses the reply to a request that holds this text, after the server has acted on it.
	ReplyTo string
	// Sent and Received break a connection once the client has sent or received that many bytes on it.
	Sent, Received int
}

// Proxy relays connections on loopback, and breaks them when it is told to.
type Proxy struct {
	t      *testing.T
	mutex  sync.Mutex
	fronts map[string]string
	faults []Fault
}

// NewProxy returns a proxy that stops listening when the test ends.
func NewProxy(t *testing.T) *Proxy { return &Proxy{t: t, fronts: map[string]string{}} }

// During makes the faults happen one after another while action runs, and fails the test unless all did.
func (p *Proxy) During(action func(), faults ...Fault) {
	p.t.Helper()
	p.mutex.Lock()
	p.faults = faults
	p.mutex.Unlock()
	action()
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if len(p.faults) > 0 {
		p.t.Fatalf("these faults never happened: %+v", p.faults)
	}
}

// Front returns an address that leads to a server's.
func (p *Proxy) Front(server string) string {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.fronts[server] == "" {
		listener := Listen(p.t)
		p.fronts[server] = listener.Addr().String()
		go func() {
			for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
				go p.relay(client, server)
			}
		}()
	}
	return p.fronts[server]
}

// Listen takes a free port on loopback until the test ends.
func Listen(t *testing.T) net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Must(t, err)
	t.Cleanup(func() { listener.Close() })
	return listener
}

func (p *Proxy) relay(client net.Conn, address string) {
	defer client.Close()
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	defer server.Close()
	var awaited string
	go p.pump(server, client, func(f Fault, data []byte, total int) bool {
		if f.ReplyTo != "" && bytes.Contains(data, []byte(f.ReplyTo)) {
			awaited = f.ReplyTo
		}
		return f.Request != "" && bytes.Contains(data, []byte(f.Request)) || f.Sent > 0 && total > f.Sent
	})
	p.pump(client, server, func(f Fault, data []byte, total int) bool {
		isReply := f.ReplyTo != "" && f.ReplyTo == awaited && !bytes.HasPrefix(data, []byte("HTTP/1.1 100"))
		return isReply || f.Received > 0 && total > f.Received
	})
}

// pump copies until the next fault is due. It calls due with the mutex held.
func (p *Proxy) pump(to, from net.Conn, due func(next Fault, data []byte, total int) bool) {
	defer to.Close()
	buffer := make([]byte, 32<<10)
	for total := 0; ; {
		n, err := from.Read(buffer)
		total += n
		p.mutex.Lock()
		broken := n > 0 && len(p.faults) > 0 && due(p.faults[0], buffer[:n], total)
		if broken {
			p.faults = p.faults[1:]
		}
		p.mutex.Unlock()
		if broken || err != nil {
			return
		}
		if _, err := to.Write(buffer[:n]); err != nil {
			return
		}
	}
}
