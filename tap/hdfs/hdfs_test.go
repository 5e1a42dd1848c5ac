package hdfs

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/colinmarc/hdfs/v2/hadoopconf"

	"github.com/weir/weir/tap/internal/remotetest"
	"github.com/weir/weir/tap/internal/retry"
	"github.com/weir/weir/tap/store"
	"github.com/weir/weir/tap/store/storetest"
)

type fault = remotetest.Fault

var must, wantError, wantContent = remotetest.Must, remotetest.WantError, remotetest.WantContent

// open returns a cluster whose nodes are all reached through a proxy, and a new folder in it.
func open(t *testing.T) (*cluster, string, *remotetest.Proxy) {
	folder, proxy := remotetest.Folder(t, "hdfs"), remotetest.NewProxy(t)
	c, err := connect(t.Context(), folder.Host, func(ctx context.Context, network, address string) (net.Conn, error) {
		return retry.Dial(ctx, network, proxy.Front(address))
	})
	must(t, err)
	t.Cleanup(func() {
		for len(c.idle) > 0 {
			(<-c.idle).discard()
		}
	})
	return c, folder.Path, proxy
}

func TestConformance(t *testing.T) {
	t.Parallel()
	folder := remotetest.Folder(t, "hdfs")
	s, err := folder.Store(t.Context())
	must(t, err)
	storetest.Run(t, s, folder.Path)
}

func TestWritesSurviveFaults(t *testing.T) {
	t.Parallel()
	content := remotetest.Noise(2*chunkSize + 12345)
	for name, faults := range map[string][]fault{
		"at the start":      {{ReplyTo: "create"}, {ReplyTo: "addBlock"}, {Sent: 1 << 20}},
		"within a block":    {{Request: string(content[chunkSize+3<<20:][:16])}},
		"twice in a block":  {{Request: string(content[chunkSize+1<<20:][:16])}, {Request: string(content[chunkSize+5<<20:][:16])}},
		"in the last bytes": {{Request: string(content[len(content)-16:])}},
		"before the close":  {{Request: "complete"}},
		"after the close":   {{ReplyTo: "complete"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c, folder, proxy := open(t)
			proxy.During(func() { must(t, store.WriteFile(t.Context(), c, folder+"/file", content)) }, faults...)
			wantContent(t, c, folder+"/file", content)
		})
	}
}

func TestReadsAndMovesSurviveFaults(t *testing.T) {
	t.Parallel()
	c, folder, proxy := open(t)
	ctx, content := t.Context(), remotetest.Noise(chunkSize)
	must(t, store.WriteFile(ctx, c, folder+"/staged", content))
	proxy.During(func() {
		_, err := c.Move(ctx, folder+"/staged", folder+"/a/file")
		must(t, err)
	}, fault{Request: "getFileInfo"}, fault{ReplyTo: "mkdirs"}, fault{ReplyTo: "rename2"})
	proxy.During(func() { wantContent(t, c, folder+"/a/file", content) },
		fault{ReplyTo: "getBlockLocations"}, fault{Received: 1 << 20}, fault{Received: 3 << 20})
	proxy.During(func() { must(t, c.RemoveAll(ctx, folder+"/a")) }, fault{ReplyTo: "delete"})
}

func TestInterruptionEndsARead(t *testing.T) {
	c, folder, _ := open(t)
	must(t, store.WriteFile(t.Context(), c, folder+"/file", remotetest.Noise(1<<20)))
	info, err := c.Stat(t.Context(), folder+"/file")
	must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	r, err := c.Open(ctx, info)
	must(t, err)
	defer r.Close()
	_, err = r.Read(make([]byte, 10))
	must(t, err)
	cancel()
	if _, err := io.ReadAll(r); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
}

func TestLockSurvivesLostReplies(t *testing.T) {
	t.Parallel()
	c, folder, proxy := open(t)
	var lock store.Lock
	var err error
	proxy.During(func() { lock, err = c.Lock(t.Context(), folder+"/.lock", "a run") }, fault{ReplyTo: "create"})
	must(t, err)
	proxy.During(func() { must(t, lock.Check(t.Context())) }, fault{ReplyTo: "fsync"})
	must(t, lock.Unlock(t.Context()))
	_, err = c.Stat(t.Context(), folder)
	wantError(t, err, "does not exist")
}

func TestLockEndsWithItsHolder(t *testing.T) {
	t.Parallel()
	const lease = 6 * time.Second // A little over the test server's.
	c, folder, _ := open(t)
	ctx, name := t.Context(), folder+"/.lock"
	brief, cancel := context.WithCancel(ctx)
	first, err := c.Lock(brief, name, "the first")
	cancel()
	must(t, err)
	time.Sleep(lease)
	_, err = c.Lock(ctx, name, "the second")
	wantError(t, err, "the first", "within a minute")

	first.(*lock).session.discard()
	time.Sleep(lease)
	second, err := c.Lock(ctx, name, "the second")
	must(t, err)
	_, err = c.Lock(ctx, name, "the third")
	wantError(t, err, "the second")
	must(t, second.Unlock(ctx))
}

func TestLostLockLeavesItsSuccessorAlone(t *testing.T) {
	c, folder, _ := open(t)
	ctx, name := t.Context(), folder+"/.lock"
	for _, lose := range []func(*session) error{
		func(s *session) error { return s.Remove(name) },
		func(s *session) error { _, err := s.RecoverLease(name); return err },
	} {
		first, err := c.Lock(ctx, name, "the first")
		must(t, err)
		must(t, c.call(ctx, lose))
		second, err := c.Lock(ctx, name, "the second")
		must(t, err)
		wantError(t, first.Check(ctx), "another run took it")
		must(t, first.Unlock(ctx))
		must(t, second.Check(ctx))
		must(t, second.Unlock(ctx))
	}
}

func TestSuccessorTakesPermissions(t *testing.T) {
	c, folder, _ := open(t)
	ctx := t.Context()
	must(t, store.WriteFile(ctx, c, folder+"/old", nil))
	must(t, c.call(ctx, func(s *session) error {
		return errors.Join(s.Chmod(folder+"/old", 0o640), s.Chown(folder+"/old", "", "auditors"))
	}))
	w, err := c.Create(ctx, folder+"/new", folder+"/old")
	must(t, err)
	_, err = w.Finish()
	must(t, err)
	must(t, c.call(ctx, func(s *session) error {
		stat, err := s.Stat(folder + "/new")
		if err == nil && (stat.Mode() != 0o640 || statusOf(stat).GetGroup() != "auditors") {
			t.Errorf("the new file has mode %v and group %s", stat.Mode(), statusOf(stat).GetGroup())
		}
		return err
	}))
}

func TestRefusals(t *testing.T) {
	c, folder, _ := open(t)
	ctx := t.Context()
	must(t, store.WriteFile(ctx, c, folder+"/file", nil))
	wantError(t, store.WriteFile(ctx, c, folder, nil), "a folder is in the way")
	for _, below := range []string{"/file/below", "/file/far/below"} {
		wantError(t, store.WriteFile(ctx, c, folder+below, nil), "a file is in the way")
		_, err := c.Lock(ctx, folder+below, "a run")
		wantError(t, err, "a file is in the way")
	}
	wantError(t, store.WriteFile(ctx, c, folder+"/a:b", nil), "a:b", "Invalid")
	wantError(t, store.WriteFile(ctx, c, "/erasure-coded/file", nil), "erasure coding")

	t.Setenv("HADOOP_USER_NAME", "guest")
	guest, err := connect(ctx, "", retry.Dial)
	must(t, err)
	wantError(t, store.WriteFile(ctx, guest, folder+"/new", nil), "hdfs://"+folder+"/new", "permission denied", "HADOOP_USER_NAME")
	for _, s := range []store.Store{c, guest} {
		if _, err := s.Stat(ctx, folder+"/file/below"); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("a path below a file gave %v", err)
		}
	}
}

func TestWrongSettings(t *testing.T) {
	folder := t.TempDir()
	configure := func(properties string) {
		must(t, os.WriteFile(filepath.Join(folder, "core-site.xml"), []byte("<configuration>"+properties+"</configuration>"), 0o600))
	}
	t.Setenv("HADOOP_CONF_DIR", folder)
	t.Setenv("HADOOP_TOKEN_FILE_LOCATION", "")
	t.Setenv("KRB5CCNAME", filepath.Join(folder, "absent"))
	listener := remotetest.Listen(t)
	address := listener.Addr().String()
	listener.Close()
	for want, properties := range map[string]string{
		"name node is not reachable at " + address: "",
		"run kinit":      "<property><name>hadoop.security.authentication</name><value>kerberos</value></property>",
		"cannot be read": "<property>",
	} {
		configure(properties)
		_, err := connect(t.Context(), address, retry.Dial)
		wantError(t, err, want)
	}
}

func TestWebPortIsToldFromTheRPCPort(t *testing.T) {
	t.Setenv("HADOOP_CONF_DIR", t.TempDir())
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	_, err := connect(t.Context(), server.Listener.Addr().String(), retry.Dial)
	wantError(t, err, "not a name node's RPC port")
}

func TestNameNodes(t *testing.T) {
	conf := hadoopconf.HadoopConf{
		"fs.defaultFS": "hdfs://pair/", "dfs.nameservices": "pair", "dfs.ha.namenodes.pair": "a,b",
		"dfs.namenode.rpc-address.pair.a": "a:1", "dfs.namenode.rpc-address.pair.b": "b",
	}
	pair := []string{"a:1", "b:8020"}
	for host, want := range map[string][]string{"": pair, "pair": pair, "c": {"c:8020"}, "c:9": {"c:9"}, "[::1]": {"[::1]:8020"}} {
		if got, err := nameNodes(conf, host); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q gave %q, %v, want %q", host, got, err, want)
		}
	}
	_, err := nameNodes(hadoopconf.HadoopConf{"fs.defaultFS": "s3a://bucket"}, "")
	wantError(t, err, "HADOOP_CONF_DIR")
}
