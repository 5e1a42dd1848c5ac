package s3

import (
	"cmp"
	"context"
	"net/http"
	"path"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"golang.org/x/sync/errgroup"

	"github.com/weir/weir/tap/store"
)

func (b *bucket) delete(ctx context.Context, name string) error {
	_, err := b.client.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: &b.name, Key: keyOf(name)})
	if isMissing(err) {
		return nil
	}
	return err
}

func (b *bucket) Remove(ctx context.Context, name string) error {
	if name == "/" {
		return nil
	}
	return b.explain(name, b.delete(ctx, name))
}

func (b *bucket) RemoveAll(ctx context.Context, name string) error {
	if err := b.abortUploads(ctx, name); err != nil {
		return b.explain(name, err)
	}
	// One key at a time, as stores disagree on the checksum that a request for many must carry.
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(parallel)
	err := b.walk(groupCtx, prefixOf(name), nil, func(object store.Info) error {
		group.Go(func() error { return b.delete(groupCtx, object.Path) })
		return nil
	})
	if err := cmp.Or(group.Wait(), err); err != nil {
		return b.explain(name, err)
	}
	if err := b.removeHollow(ctx, name); err != nil {
		return b.explain(name, err)
	}
	return b.Remove(ctx, name)
}

// removeHollow removes the folders that some stores, unlike Amazon's, go on listing after their last key is deleted.
func (b *bucket) removeHollow(ctx context.Context, folder string) error {
	return b.walk(ctx, prefixOf(folder), aws.String("/"), func(below store.Info) error {
		if below.Kind != store.Folder {
			return nil
		}
		if err := b.removeHollow(ctx, below.Path); err != nil {
			return err
		}
		return b.delete(ctx, below.Path+"/")
	})
}

// removeHollowAbove does the same for the folders that held only that path. They do no harm if it fails.
func (b *bucket) removeHollowAbove(ctx context.Context, name string) {
	for folder := path.Dir(name); folder != "/" && b.client.Options().BaseEndpoint != nil; folder = path.Dir(folder) {
		below, err := b.client.ListObjectsV2(ctx, &s3.ListObjectsV2Input{
			Bucket: &b.name, Prefix: prefixOf(folder), Delimiter: aws.String("/"), MaxKeys: aws.Int32(1),
		})
		if err != nil || len(below.Contents)+len(below.CommonPrefixes) > 0 || b.delete(ctx, folder+"/") != nil {
			return
		}
	}
}

// abortUploads frees the parts that a killed run left at or below a path.
func (b *bucket) abortUploads(ctx context.Context, name string) error {
	pages := s3.NewListMultipartUploadsPaginator(b.client, &s3.ListMultipartUploadsInput{Bucket: &b.name, Prefix: keyOf(name)})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if status := statusOf(err); status == http.StatusForbidden || status == http.StatusNotImplemented {
			return nil // The parts are invisible, so they are no reason to fail a run.
		}
		if err != nil {
			return err
		}
		for _, upload := range page.Uploads {
			if strings.HasPrefix(aws.ToString(upload.Key)+"/", *prefixOf(name)) {
				if err := b.abortUpload(ctx, upload.Key, upload.UploadId); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
