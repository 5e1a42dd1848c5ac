package cassandra

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	gocql "github.com/apache/cassandra-gocql-driver/v2"
)

// node says how to reach one.
type node struct {
	// Address is an IP address and a port.
	Address string
	// Name is what its certificate must show.
	Name string
	// Elsewhere is true if it is not in the datacenter that is used.
	Elsewhere bool
}

// link is a session with one node alone, which is opened when it is first needed. A session of the driver's own would
// connect each task to every node of the cluster, and could not be told where to send a batch.
type link struct {
	node
	// failed is when a request last did, and shunned until when other nodes are preferred.
	failed, shunned atomic.Int64

	mutex   sync.Mutex
	session *gocql.Session
	// refusal is why the last session could not be opened, at the time refused.
	refusal error
	refused time.Time
}

const (
	connectTimeout = 15 * time.Second
	shunAfterError = 3 * time.Second
	// A node that is out of reach may take all of connectTimeout to show it.
	shunAfterRefusal = 2 * time.Minute
)

func (l *link) shun(period time.Duration) {
	l.failed.Store(time.Now().UnixNano())
	l.shunned.Store(time.Now().Add(period).UnixNano())
}

// run makes one try at a request.
func (l *link) run(ctx context.Context, c *cluster, request func(*gocql.Session) error) error {
	session, err := l.open(ctx, c)
	if err != nil {
		if ctx.Err() == nil {
			l.shun(shunAfterRefusal)
		}
		return fmt.Errorf("cannot connect to %s: %w", l.Address, err)
	}
	if err = request(session); err == nil {
		l.shunned.Store(0)
		return nil
	}
	if ctx.Err() == nil && isTransient(err) {
		if l.shun(shunAfterError); !isAnswer(err) {
			l.drop(session)
		}
	}
	return fmt.Errorf("node %s: %w", l.Address, err)
}

func (l *link) open(ctx context.Context, c *cluster) (*gocql.Session, error) {
	asked := time.Now()
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.session == nil && !l.refused.After(asked) {
		l.session, l.refusal = connect(ctx, c, l.node)
		l.refused = time.Now()
	}
	return l.session, l.refusal
}

// drop closes a session, which the next request replaces.
func (l *link) drop(session *gocql.Session) {
	l.mutex.Lock()
	if l.session == session {
		l.session, l.refused = nil, time.Time{}
	}
	l.mutex.Unlock()
	if session != nil {
		session.Close()
	}
}

func connect(ctx context.Context, c *cluster, to node) (*gocql.Session, error) {
	d := &dialer{node: to, tls: c.tls}
	// The driver takes no context, but it gives up when its connections are closed.
	var stop context.CancelFunc
	d.abandoned, stop = context.WithCancel(context.Background())
	defer context.AfterFunc(ctx, stop)()

	var established atomic.Bool
	config := gocql.NewCluster(to.Address)
	// Version 4 is the first with unset values, and spares the checksums of 5.
	config.ProtoVersion, config.NumConns, config.WriteCoalesceWaitTime = 4, 1, 0
	config.Timeout, config.ConnectTimeout, config.MaxWaitSchemaAgreement = c.patience/2, connectTimeout, c.patience/4
	config.Consistency, config.Authenticator, config.HostDialer = c.table.consistency(), c.table.authenticator(), d
	config.DisableInitialHostLookup, config.Metadata.CacheMode, config.ReconnectInterval = true, gocql.Disabled, 0
	config.Events.DisableNodeStatusEvents, config.Events.DisableTopologyEvents, config.Events.DisableSchemaEvents = true, true, true
	config.ReconnectionPolicy = &gocql.ConstantReconnectionPolicy{MaxRetries: 1}
	config.HostFilter = gocql.HostFilterFunc(func(*gocql.HostInfo) bool { return !established.Load() })
	session, err := config.CreateSession()
	established.Store(true)
	if err == nil {
		return session, nil
	}
	if cause := d.failure.Load(); cause != nil {
		return nil, *cause
	}
	// The driver wraps the reason in several layers of text.
	_, reason, _ := strings.Cut(err.Error(), "unable to connect to initial hosts: ")
	if c.tls == nil && (strings.Contains(reason, "EOF") || strings.Contains(reason, "closed") || strings.Contains(reason, "reset")) {
		reason += " (if the cluster needs TLS, set tls)"
	}
	return nil, errors.New(cmp.Or(reason, err.Error()))
}

// dialer reaches one node, whichever the driver asks for.
type dialer struct {
	node
	tls       *tls.Config
	abandoned context.Context
	failure   atomic.Pointer[error]
}

func (d *dialer) DialHost(context.Context, *gocql.HostInfo) (*gocql.DialedHost, error) {
	ctx, cancel := context.WithTimeout(d.abandoned, connectTimeout)
	defer cancel()
	var dialled *gocql.DialedHost
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", d.Address)
	if err == nil {
		context.AfterFunc(d.abandoned, func() { _ = conn.Close() })
		// WrapTLS verifies what comes before the last colon.
		dialled, err = gocql.WrapTLS(ctx, conn, d.Name+":", d.tls)
	}
	if _, unverified := errors.AsType[*tls.CertificateVerificationError](err); unverified {
		err = fmt.Errorf("%w: under tls, set ca to the cluster's authority, or serverName to the name in its certificates", err)
	}
	if err != nil {
		d.failure.Store(&err)
	}
	return dialled, err
}
