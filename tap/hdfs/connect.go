// Package hdfs makes hdfs://NAMENODE/PATH paths usable in a program that imports it:
//
//	import _ "github.com/weir/weir/tap/hdfs"
//
// Name nodes and credentials come from the variables and files that Hadoop's command line reads.
package hdfs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/user"
	"strconv"
	"strings"
	"time"

	"github.com/colinmarc/hdfs/v2"
	"github.com/colinmarc/hdfs/v2/hadoopconf"
	kerberos "github.com/jcmturner/gokrb5/v8/client"
	kerberosconfig "github.com/jcmturner/gokrb5/v8/config"
	"github.com/jcmturner/gokrb5/v8/credentials"

	"github.com/weir/weir/tap/internal/lazy"
	"github.com/weir/weir/tap/internal/retry"
	"github.com/weir/weir/tap/store"
)

func init() {
	lazy.Register("hdfs", traits, func(ctx context.Context, host string) (*cluster, error) { return connect(ctx, host, retry.Dial) })
}

var traits = store.Traits{ReadSize: 4 << 20, Parallel: parallel}

const (
	defaultPort = "8020"
	parallel    = 8
	// patience outlasts the failover of a name node.
	patience = time.Minute
	// firstPatience is shorter, so that a wrong address is reported soon.
	firstPatience = time.Second
)

type dialer func(ctx context.Context, network, address string) (net.Conn, error)

type cluster struct {
	host     string
	options  hdfs.ClientOptions
	dial     dialer
	umask    fs.FileMode
	defaults hdfs.ServerDefaults
	patience time.Duration
	idle     chan *session
}

func connect(ctx context.Context, host string, dial dialer) (*cluster, error) {
	conf, err := hadoopconf.LoadFromEnvironment()
	if err != nil {
		return nil, fmt.Errorf("the Hadoop configuration cannot be read: %w", err)
	}
	for name, value := range conf {
		conf[name] = strings.TrimSpace(value)
	}
	c := &cluster{host: host, options: hdfs.ClientOptionsFromConf(conf), dial: dial, patience: firstPatience, idle: make(chan *session, parallel)}
	if c.options.Addresses, err = nameNodes(conf, host); err != nil {
		return nil, err
	}
	if err := authenticate(&c.options); err != nil {
		return nil, err
	}
	c.umask = umask(conf)
	err = c.call(ctx, func(s *session) (err error) {
		c.defaults, err = s.ServerDefaults()
		return err
	})
	if err != nil {
		return nil, c.reason(err)
	}
	c.patience = patience
	return c, nil
}

// nameNodes returns the addresses for a URL's host: a name node, a name service, or nothing for the default.
func nameNodes(conf hadoopconf.HadoopConf, host string) ([]string, error) {
	if host == "" {
		rest, isHDFS := strings.CutPrefix(cmp.Or(conf["fs.defaultFS"], conf["fs.default.name"]), "hdfs://")
		if host, _, _ = strings.Cut(rest, "/"); !isHDFS || host == "" {
			return nil, errors.New("no name node is known: write hdfs://HOST:PORT/PATH, " +
				"or set HADOOP_CONF_DIR to a folder whose core-site.xml has an hdfs:// URL as fs.defaultFS")
		}
	}
	addresses := conf.NamenodesForNameservice(host)
	if len(addresses) == 0 {
		addresses = []string{host}
	}
	for i, address := range addresses {
		if _, _, err := net.SplitHostPort(address); err != nil {
			addresses[i] = address + ":" + defaultPort
		}
	}
	return addresses, nil
}

// umask keeps files private if the setting is in a form that is not understood.
func umask(conf hadoopconf.HadoopConf) fs.FileMode {
	mask, err := strconv.ParseUint(cmp.Or(conf["fs.permissions.umask-mode"], "022"), 8, 9)
	if err != nil {
		return 0o077
	}
	return fs.FileMode(mask)
}

func authenticate(options *hdfs.ClientOptions) (err error) {
	if file := os.Getenv("HADOOP_TOKEN_FILE_LOCATION"); file != "" {
		if options.Token, err = hdfs.LoadDelegationTokenFile(file); err == nil {
			return nil
		}
		// On a cluster without Kerberos, YARN names a file that holds only other tokens.
		if options.KerberosClient != nil {
			return fmt.Errorf("HADOOP_TOKEN_FILE_LOCATION gives no token for HDFS: %w", err)
		}
	}
	if options.KerberosClient != nil {
		if options.KerberosClient, err = kerberosClient(); err != nil {
			return fmt.Errorf("no Kerberos credentials: run kinit, with KRB5CCNAME set to FILE:PATH (%w)", err)
		}
		return nil
	}
	if options.User = os.Getenv("HADOOP_USER_NAME"); options.User != "" {
		return nil
	}
	account, err := user.Current()
	if err != nil {
		return fmt.Errorf("the user is not known: set HADOOP_USER_NAME (%w)", err)
	}
	options.User = account.Username
	return nil
}

func kerberosClient() (*kerberos.Client, error) {
	file := cmp.Or(os.Getenv("KRB5CCNAME"), "/tmp/krb5cc_"+strconv.Itoa(os.Getuid()))
	cache, err := credentials.LoadCCache(strings.TrimPrefix(file, "FILE:"))
	if err != nil {
		return nil, err
	}
	settings, err := kerberosconfig.Load(cmp.Or(os.Getenv("KRB5_CONFIG"), "/etc/krb5.conf"))
	if err != nil {
		return nil, err
	}
	return kerberos.NewFromCCache(cache, settings)
}
