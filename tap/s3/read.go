package s3

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/weir/weir/tap/internal/retry"
	"github.com/weir/weir/tap/store"
)

const readPatience = 15 * time.Second

func (b *bucket) Traits() store.Traits { return traits }

func (b *bucket) Resolve(_ context.Context, name string) (string, error) { return name, nil }

func keyOf(name string) *string { return aws.String(strings.TrimPrefix(name, "/")) }

// prefixOf returns what the keys below a folder start with.
func prefixOf(folder string) *string { return keyOf(strings.TrimSuffix(folder, "/") + "/") }

// describe drops the ETag's quotes, which some stores put in one kind of reply and not in another.
func describe(name string, size *int64, etag *string) store.Info {
	return store.Info{Path: name, Size: aws.ToInt64(size), Version: strings.Trim(aws.ToString(etag), `"`)}
}

func etagOf(file store.Info) *string { return aws.String(`"` + file.Version + `"`) }

func (b *bucket) head(ctx context.Context, name string) (store.Info, error) {
	object, err := b.client.HeadObject(ctx, &s3.HeadObjectInput{Bucket: &b.name, Key: keyOf(name)})
	if err != nil {
		return store.Info{}, err
	}
	return uploadedAt(object.LastModified, describe(name, object.ContentLength, object.ETag)), nil
}

func uploadedAt(when *time.Time, file store.Info) store.Info {
	file.Uploaded = aws.ToTime(when)
	return file
}

func (b *bucket) Stat(ctx context.Context, name string) (store.Info, error) {
	folder := store.Info{Path: name, Kind: store.Folder}
	if name == "/" {
		return folder, nil
	}
	file, headErr := b.head(ctx, name)
	// Some programs mark a folder with an empty object of its name.
	isEmpty := headErr == nil && file.Size == 0
	if !isEmpty && statusOf(headErr)/100 != 4 {
		return file, b.explain(name, headErr)
	}
	// A policy that allows "folder/*" refuses "folder". Unlike HEAD's, a listing's refusal also gives its reason.
	below, err := b.client.ListObjectsV2(ctx, &s3.ListObjectsV2Input{
		Bucket: &b.name, Prefix: prefixOf(name), MaxKeys: aws.Int32(1), EncodingType: types.EncodingTypeUrl,
	})
	switch {
	case err == nil && len(below.Contents) > 0:
		return folder, nil
	case err == nil || isEmpty && statusOf(err) == http.StatusForbidden:
		return file, b.explain(name, headErr)
	}
	return store.Info{}, b.explain(name, err)
}

// walk visits the keys that start with prefix. With a delimiter, it visits each folder in place of what it holds.
func (b *bucket) walk(ctx context.Context, prefix, delimiter *string, visit func(store.Info) error) error {
	pages := s3.NewListObjectsV2Paginator(b.client, &s3.ListObjectsV2Input{
		Bucket: &b.name, Prefix: prefix, Delimiter: delimiter, EncodingType: types.EncodingTypeUrl,
	})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return err
		}
		var found []store.Info
		for _, object := range page.Contents {
			found = append(found, uploadedAt(object.LastModified, describe("/"+aws.ToString(object.Key), object.Size, object.ETag)))
		}
		for _, folder := range page.CommonPrefixes {
			found = append(found, store.Info{Path: "/" + strings.TrimSuffix(aws.ToString(folder.Prefix), "/"), Kind: store.Folder})
		}
		for _, info := range found {
			if page.EncodingType == types.EncodingTypeUrl {
				if info.Path, err = url.QueryUnescape(info.Path); err != nil {
					return err
				}
			}
			if err := visit(info); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *bucket) List(ctx context.Context, folder string) (infos []store.Info, err error) {
	err = b.walk(ctx, prefixOf(folder), aws.String("/"), func(info store.Info) error {
		switch {
		case isFolderMarker(info):
		case info.Path == "/" || path.Clean(info.Path) != info.Path:
			// To pass over it would lose its records without a word.
			return fmt.Errorf(`a key at %q has an empty name, "." or ".." between its slashes: rename it`, *keyOf(info.Path))
		default:
			infos = append(infos, info)
		}
		return nil
	})
	folders := map[string]bool{}
	for _, info := range infos {
		if info.Kind == store.Folder {
			folders[info.Path] = true
		}
	}
	infos = slices.DeleteFunc(infos, func(info store.Info) bool { return info.Kind == store.File && info.Size == 0 && folders[info.Path] })
	return infos, b.explain(folder, err)
}

// isFolderMarker reports the empty objects that consoles and Hadoop leave to stand for folders.
func isFolderMarker(info store.Info) bool {
	return info.Kind == store.File && info.Size == 0 && (strings.HasSuffix(info.Path, "/") || strings.HasSuffix(info.Path, "_$folder$"))
}

func (b *bucket) Open(ctx context.Context, file store.Info) (store.Reader, error) {
	explain := func(err error) error { return b.explain(file.Path, err) }
	if file.Size == 0 { // There will be no read to notice a change.
		now, err := b.head(ctx, file.Path)
		if err == nil && now.Version != file.Version {
			err = store.ErrChanged
		}
		if err != nil {
			return nil, explain(err)
		}
	}
	open := func(start, end int64) (io.ReadCloser, error) { return b.get(ctx, file, start, end) }
	return retry.NewReader(ctx, retry.File{Size: file.Size, Open: open, Patience: readPatience, Explain: explain}), nil
}

func (b *bucket) get(ctx context.Context, file store.Info, start, end int64) (io.ReadCloser, error) {
	object, err := b.client.GetObject(ctx, &s3.GetObjectInput{
		Bucket: &b.name, Key: keyOf(file.Path), IfMatch: etagOf(file), Range: byteRange(start, end),
	})
	switch {
	case isMissing(err):
		return nil, fmt.Errorf("%w: %w", store.ErrChanged, fs.ErrNotExist)
	case codeOf(err) == "InvalidRange":
		return nil, store.ErrChanged
	case err != nil:
		return nil, err
	case object.ETag != nil && describe("", nil, object.ETag).Version != file.Version:
		err = store.ErrChanged
	case start > 0 && object.ContentRange == nil:
		err = errors.New("the store ignores the Range header: check for a proxy that drops it")
	default:
		return object.Body, nil
	}
	object.Body.Close()
	return nil, err
}

func byteRange(start, end int64) *string { return aws.String(fmt.Sprintf("bytes=%d-%d", start, end-1)) }
