package s3

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"golang.org/x/sync/errgroup"

	"github.com/weir/weir/tap/store"
)

const (
	maxParts     = 10_000
	abortTimeout = 10 * time.Second
	// markName is the metadata by which an upload knows its own object.
	markName = "weir-upload"
)

// multipart is an object that is put together from parts. It ends with complete or abort.
type multipart struct {
	bucket     *bucket
	path, mark string
	id         *string
	parts      []*types.CompletedPart
	senders    *errgroup.Group
	// ctx ends at the first part's failure.
	ctx    context.Context
	cancel context.CancelFunc
}

func (b *bucket) startMultipart(ctx context.Context, name string) (*multipart, error) {
	m := &multipart{bucket: b, path: name, mark: rand.Text()}
	started, err := b.client.CreateMultipartUpload(ctx, &s3.CreateMultipartUploadInput{
		Bucket: &b.name, Key: keyOf(name), Metadata: map[string]string{markName: m.mark},
	})
	if err != nil {
		return nil, err
	}
	m.id = started.UploadId
	ctx, m.cancel = context.WithCancel(ctx)
	m.senders, m.ctx = errgroup.WithContext(ctx)
	m.senders.SetLimit(parallel)
	return m, nil
}

// add sends the next part in the background.
func (m *multipart) add(send func(number *int32) (etag *string, err error)) {
	part := &types.CompletedPart{PartNumber: aws.Int32(int32(len(m.parts) + 1))}
	m.parts = append(m.parts, part)
	m.senders.Go(func() (err error) {
		part.ETag, err = send(part.PartNumber)
		return err
	})
}

// complete makes the object, or aborts the upload.
func (m *multipart) complete(ctx context.Context, size int64) (_ store.Info, err error) {
	defer func() {
		if m.cancel(); err != nil {
			m.abort()
		}
	}()
	if err := m.senders.Wait(); err != nil {
		return store.Info{}, err
	}
	var all types.CompletedMultipartUpload
	for _, part := range m.parts {
		all.Parts = append(all.Parts, *part)
	}
	b := m.bucket
	done, err := b.client.CompleteMultipartUpload(ctx, &s3.CompleteMultipartUploadInput{
		Bucket: &b.name, Key: keyOf(m.path), UploadId: m.id, MultipartUpload: &all,
	})
	if err == nil {
		return describe(m.path, &size, done.ETag), nil
	}
	// An attempt whose reply was lost may have completed it.
	object, headErr := b.client.HeadObject(ctx, &s3.HeadObjectInput{Bucket: &b.name, Key: keyOf(m.path)})
	if headErr != nil || object.Metadata[markName] != m.mark {
		return store.Info{}, err
	}
	return describe(m.path, object.ContentLength, object.ETag), nil
}

// abort frees the stored parts, even if the run was interrupted. If it fails, RemoveAll frees them.
func (m *multipart) abort() {
	m.cancel()
	_ = m.senders.Wait()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(m.ctx), abortTimeout)
	defer cancel()
	_ = m.bucket.abortUpload(ctx, keyOf(m.path), m.id)
}

func (b *bucket) abortUpload(ctx context.Context, key, id *string) error {
	_, err := b.client.AbortMultipartUpload(ctx, &s3.AbortMultipartUploadInput{Bucket: &b.name, Key: key, UploadId: id})
	if codeOf(err) == "NoSuchUpload" {
		return nil
	}
	return err
}
