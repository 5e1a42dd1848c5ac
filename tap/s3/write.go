package s3

import (
	"bytes"
	"context"
	"crypto/md5"
	"encoding/base64"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/weir/weir/tap/store"
)

// writer puts a small object in one request, and a larger one in parts.
type writer struct {
	ctx    context.Context
	bucket *bucket
	path   string
	size   int64
	part   []byte
	// spare holds the buffers of parts that have been sent.
	spare  chan []byte
	upload *multipart
	err    error
}

func (b *bucket) Create(ctx context.Context, name, _ string) (store.Writer, error) {
	return &writer{ctx: ctx, bucket: b, path: name, spare: make(chan []byte, partsInFlight)}, nil
}

// partSize grows with the object, whose size is not known beforehand, so that its parts do not run out too soon.
func (w *writer) partSize() int {
	if w.upload == nil {
		return int(w.bucket.partSize)
	}
	return int(w.bucket.partSize) << min(len(w.upload.parts)/1000, 4)
}

func (w *writer) Write(p []byte) (int, error) {
	written := 0
	for w.err == nil && written < len(p) {
		room := w.partSize() - len(w.part)
		if room == 0 {
			w.err = w.sendPart()
			continue
		}
		n := min(room, len(p)-written)
		if w.part == nil && w.upload != nil {
			w.part = make([]byte, 0, room)
		}
		w.part = append(w.part, p[written:written+n]...)
		written += n
		w.size += int64(n)
	}
	return written, w.bucket.explain(w.path, w.err)
}

func (w *writer) sendPart() (err error) {
	b := w.bucket
	if w.upload == nil {
		if w.upload, err = b.startMultipart(w.ctx, w.path); err != nil {
			return err
		}
	}
	upload, content := w.upload, w.part
	if len(upload.parts) == maxParts {
		return fmt.Errorf("one object cannot hold more than %d GiB: write a folder of parts", (w.size-int64(len(content)))>>30)
	}
	select {
	case b.sending <- struct{}{}:
	case <-upload.ctx.Done():
		return context.Cause(upload.ctx)
	}
	upload.add(func(number *int32) (*string, error) {
		defer func() { <-b.sending }()
		sent, err := b.client.UploadPart(upload.ctx, &s3.UploadPartInput{
			Bucket: &b.name, Key: keyOf(w.path), UploadId: upload.id, PartNumber: number,
			Body: bytes.NewReader(content), ContentMD5: digest(content),
		})
		if err != nil {
			return nil, err
		}
		select {
		case w.spare <- content[:0]:
		default:
		}
		return sent.ETag, nil
	})
	select {
	case w.part = <-w.spare:
	default:
		w.part = nil
	}
	return nil
}

func (w *writer) Finish() (info store.Info, err error) {
	if w.err == nil && w.upload != nil {
		w.err = w.sendPart()
	}
	switch {
	case w.err != nil:
		w.Abandon()
		err = w.err
	case w.upload != nil:
		info, err = w.upload.complete(w.ctx, w.size)
	default:
		info, err = w.bucket.put(w.ctx, w.path, w.part, s3.PutObjectInput{})
	}
	w.part, w.spare, w.upload = nil, nil, nil
	return info, w.bucket.explain(w.path, err)
}

func (w *writer) Abandon() {
	if w.upload != nil {
		w.upload.abort()
	}
	w.part, w.spare, w.upload = nil, nil, nil
}

// put writes an object in one request, under any conditions that are set in the request.
func (b *bucket) put(ctx context.Context, name string, content []byte, request s3.PutObjectInput) (store.Info, error) {
	request.Bucket, request.Key = &b.name, keyOf(name)
	request.Body, request.ContentMD5 = bytes.NewReader(content), digest(content)
	object, err := b.client.PutObject(ctx, &request)
	if err != nil {
		return store.Info{}, err
	}
	return describe(name, aws.Int64(int64(len(content))), object.ETag), nil
}

func digest(content []byte) *string {
	sum := md5.Sum(content)
	return aws.String(base64.StdEncoding.EncodeToString(sum[:]))
}

func (b *bucket) Sync(context.Context, []string) error { return nil }
