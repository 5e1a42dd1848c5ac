package s3

import (
	"context"
	"errors"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go/encoding/httpbinding"

	"github.com/weir/weir/tap/store"
)

var errNoETag = errors.New("the store did not confirm the copy")

// Move copies within the store, and then deletes.
func (b *bucket) Move(ctx context.Context, from, to string) (store.Info, error) {
	source, err := b.head(ctx, from)
	if err != nil || from == to {
		return source, b.explain(from, err)
	}
	duplicate := b.copyWhole
	if source.Size > b.copySize {
		duplicate = b.copyInParts
	}
	moved, err := duplicate(ctx, source, to)
	if err != nil {
		return store.Info{}, b.explain(to, err)
	}
	return moved, b.explain(from, b.delete(ctx, from))
}

func (b *bucket) copySource(file store.Info) *string {
	return aws.String(httpbinding.EscapePath(b.name+file.Path, false))
}

func (b *bucket) copyWhole(ctx context.Context, from store.Info, to string) (store.Info, error) {
	copied, err := b.client.CopyObject(ctx, &s3.CopyObjectInput{
		Bucket: &b.name, Key: keyOf(to), CopySource: b.copySource(from), CopySourceIfMatch: etagOf(from),
	})
	if err != nil {
		return store.Info{}, err
	}
	if copied.CopyObjectResult == nil {
		return store.Info{}, errNoETag
	}
	return describe(to, &from.Size, copied.CopyObjectResult.ETag), nil
}

func (b *bucket) copyInParts(ctx context.Context, from store.Info, to string) (store.Info, error) {
	upload, err := b.startMultipart(ctx, to)
	if err != nil {
		return store.Info{}, err
	}
	step := max(b.copySize, from.Size/maxParts+1)
	for start := int64(0); start < from.Size; start += step {
		upload.add(func(number *int32) (*string, error) {
			copied, err := b.client.UploadPartCopy(upload.ctx, &s3.UploadPartCopyInput{
				Bucket: &b.name, Key: keyOf(to), UploadId: upload.id, PartNumber: number,
				CopySource: b.copySource(from), CopySourceIfMatch: etagOf(from), CopySourceRange: byteRange(start, min(start+step, from.Size)),
			})
			if err != nil {
				return nil, err
			}
			if copied.CopyPartResult == nil {
				return nil, errNoETag
			}
			return copied.CopyPartResult.ETag, nil
		})
	}
	return upload.complete(ctx, from.Size)
}
