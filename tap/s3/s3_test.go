package s3

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"golang.org/x/sync/errgroup"

	"github.com/weir/weir/tap/internal/remotetest"
	"github.com/weir/weir/tap/store"
	"github.com/weir/weir/tap/store/storetest"
)

type fault = remotetest.Fault

var must, wantError, wantContent = remotetest.Must, remotetest.WantError, remotetest.WantContent

// open returns a bucket that is reached through a proxy, and a new folder in it.
func open(t *testing.T) (*bucket, string, *remotetest.Proxy) {
	folder, proxy := remotetest.Folder(t, "s3"), remotetest.NewProxy(t)
	t.Setenv("AWS_ENDPOINT_URL_S3", "http://"+proxy.Front(strings.TrimPrefix(os.Getenv("AWS_ENDPOINT_URL"), "http://")))
	b, err := connect(t.Context(), folder.Host)
	must(t, err)
	b.partSize, b.copySize = 5<<20, 5<<20
	return b, folder.Path, proxy
}

func wantUploads(t *testing.T, b *bucket, folder string, want int) {
	t.Helper()
	list, err := b.client.ListMultipartUploads(t.Context(), &s3.ListMultipartUploadsInput{Bucket: &b.name, Prefix: prefixOf(folder)})
	must(t, err)
	if len(list.Uploads) != want {
		t.Fatalf("%d uploads are unfinished, want %d", len(list.Uploads), want)
	}
}

func TestConformance(t *testing.T) {
	folder := remotetest.Folder(t, "s3")
	s, err := folder.Store(t.Context())
	must(t, err)
	storetest.Run(t, s, folder.Path)
}

func TestFaultsAreRetried(t *testing.T) {
	b, folder, proxy := open(t)
	ctx, content := t.Context(), remotetest.Noise(11<<20)
	proxy.During(func() { must(t, store.WriteFile(ctx, b, folder+"/small", content[:100])) }, fault{Request: "PUT /"}, fault{ReplyTo: "PUT /"})
	wantContent(t, b, folder+"/small", content[:100])
	proxy.During(func() { must(t, store.WriteFile(ctx, b, folder+"/staged", content)) },
		fault{Request: "?uploads"}, fault{Sent: 1 << 20}, fault{ReplyTo: "<CompleteMultipartUpload"})
	var info store.Info
	var err error
	proxy.During(func() { info, err = b.Move(ctx, folder+"/staged", folder+"/large") }, fault{ReplyTo: "partNumber="}, fault{ReplyTo: "DELETE /"})
	must(t, err)
	wantUploads(t, b, folder, 0)
	proxy.During(func() { wantContent(t, b, folder+"/large", content) }, fault{ReplyTo: "GET /"}, fault{Received: 1 << 20}, fault{Received: 3 << 20})

	r, err := b.Open(ctx, info)
	must(t, err)
	defer r.Close()
	got := make([]byte, 4<<20)
	proxy.During(func() { _, err = r.ReadAt(got, 12345) }, fault{ReplyTo: "GET /"})
	if must(t, err); string(got) != string(content[12345:][:len(got)]) {
		t.Fatal("ReadAt gave other bytes")
	}
}

func TestResumedReadNoticesAChange(t *testing.T) {
	b, folder, proxy := open(t)
	ctx, content := t.Context(), remotetest.Noise(2<<20)
	must(t, store.WriteFile(ctx, b, folder+"/file", content))
	info, err := b.Stat(ctx, folder+"/file")
	must(t, err)
	r, err := b.Open(ctx, info)
	must(t, err)
	defer r.Close()
	proxy.During(func() {
		_, err = r.Read(make([]byte, 10))
		must(t, err)
		must(t, store.WriteFile(ctx, b, folder+"/file", content[1:]))
		_, err = io.ReadAll(r)
	}, fault{Received: 100 << 10})
	if !errors.Is(err, store.ErrChanged) {
		t.Fatalf("got %v, want ErrChanged", err)
	}
}

func TestUnfinishedUploadsAreAborted(t *testing.T) {
	b, folder, _ := open(t)
	start := func(ctx context.Context, name string) store.Writer {
		w, err := b.Create(ctx, folder+name, "")
		must(t, err)
		_, err = w.Write(make([]byte, b.partSize+1))
		must(t, err)
		return w
	}
	w := start(t.Context(), "/abandoned")
	wantUploads(t, b, folder, 1)
	w.Abandon()
	wantUploads(t, b, folder, 0)

	ctx, cancel := context.WithCancel(t.Context())
	w = start(ctx, "/interrupted")
	cancel()
	if _, err := w.Finish(); !errors.Is(err, context.Canceled) {
		t.Fatalf("an interrupted upload gave %v", err)
	}
	wantUploads(t, b, folder, 0)

	for _, name := range []string{"/staging/killed", "/staging-other"} {
		_, err := b.startMultipart(t.Context(), folder+name)
		must(t, err)
	}
	must(t, b.RemoveAll(t.Context(), folder+"/staging"))
	wantUploads(t, b, folder, 1)
}

// Another run may write to a folder between the listing that finds it empty and its deletion.
func TestDeletingAFolderSparesItsFiles(t *testing.T) {
	b, folder, _ := open(t)
	must(t, store.WriteFile(t.Context(), b, folder+"/a/file", []byte("x")))
	must(t, b.delete(t.Context(), folder+"/a/"))
	wantContent(t, b, folder+"/a/file", []byte("x"))
}

func TestLongListing(t *testing.T) {
	b, folder, proxy := open(t)
	const count = 1005
	var group errgroup.Group
	group.SetLimit(parallel)
	for i := range count {
		group.Go(func() error { return store.WriteFile(t.Context(), b, fmt.Sprint(folder, "/a +", i), nil) })
	}
	must(t, group.Wait())
	proxy.During(func() {
		if infos, err := b.List(t.Context(), folder); err != nil || len(infos) != count {
			t.Fatalf("listed %d of %d files: %v", len(infos), count, err)
		}
	}, fault{ReplyTo: "continuation-token"})
}

func TestLockSurvivesLostReplies(t *testing.T) {
	b, folder, proxy := open(t)
	ctx, name := t.Context(), folder+"/.lock"
	var lock store.Lock
	var err error
	proxy.During(func() { lock, err = b.Lock(ctx, name, "the first") }, fault{ReplyTo: "If-None-Match"})
	must(t, err)
	proxy.During(func() { must(t, lock.Check(ctx)) }, fault{ReplyTo: "If-Match"})
	proxy.During(func() { must(t, lock.Unlock(ctx)) }, fault{ReplyTo: "DELETE /"})
	_, err = b.Stat(ctx, name)
	wantError(t, err, "does not exist")
}

func TestLeaseLastsOnlyWhileItIsRenewed(t *testing.T) {
	b, folder, _ := open(t)
	b.leaseTerm = 2 * time.Second
	ctx, name := t.Context(), folder+"/.lock"
	brief, cancel := context.WithCancel(ctx)
	first, err := b.Lock(brief, name, "the first")
	cancel()
	must(t, err)
	time.Sleep(2 * b.leaseTerm)
	_, err = b.Lock(ctx, name, "the second")
	wantError(t, err, "the first", "its lock ends in")

	first.(*lease).stopRenewing()
	time.Sleep(2 * b.leaseTerm)
	second, err := b.Lock(ctx, name, "the second")
	must(t, err)
	wantError(t, first.Check(ctx), "another run took it")
	must(t, first.Unlock(ctx))
	must(t, second.Check(ctx))
	must(t, second.Unlock(ctx))
}

func TestRefusals(t *testing.T) {
	folder := remotetest.Folder(t, "s3")
	_, err := connect(t.Context(), "absent")
	wantError(t, err, `no bucket "absent"`)

	t.Setenv("AWS_SECRET_ACCESS_KEY", "wrong")
	b, err := connect(t.Context(), folder.Host)
	must(t, err)
	_, err = b.Stat(t.Context(), folder.Path)
	wantError(t, err, folder.String(), "permission denied", "SignatureDoesNotMatch", "AWS_SECRET_ACCESS_KEY")
}
