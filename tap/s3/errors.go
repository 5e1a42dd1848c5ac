package s3

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/weir/weir/tap/store"
)

// responseOf returns the server's answer to a call that failed, or nil if there was none.
func responseOf(err error) *http.Response {
	if failed, ok := errors.AsType[*smithyhttp.ResponseError](err); ok && failed.HTTPStatusCode() != 0 {
		return failed.Response.Response
	}
	return nil
}

func statusOf(err error) int {
	if response := responseOf(err); response != nil {
		return response.StatusCode
	}
	return 0
}

func codeOf(err error) string {
	if failed, ok := errors.AsType[smithy.APIError](err); ok {
		return failed.ErrorCode()
	}
	return ""
}

func isMissing(err error) bool {
	return statusOf(err) == http.StatusNotFound && codeOf(err) != "NoSuchBucket" && codeOf(err) != "NoSuchUpload"
}

// alsoPassing adds to the faults that the SDK retries: a reply that breaks off, a request that was damaged on its
// way, and the way that other stores than Amazon's ask for a pause.
func alsoPassing(err error) aws.Ternary {
	_, broken := errors.AsType[*net.OpError](err)
	if broken || errors.Is(err, io.ErrUnexpectedEOF) || codeOf(err) == "BadDigest" || statusOf(err) == http.StatusTooManyRequests {
		return aws.TrueTernary
	}
	return aws.UnknownTernary
}

// explain names the path that an error is about, and says what to do. It keeps nil.
func (b *bucket) explain(path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("s3://%s%s: %w", b.name, path, b.reason(err))
}

func (b *bucket) reason(err error) error {
	if errors.Is(err, context.Canceled) {
		return context.Canceled
	}
	if _, ok := errors.AsType[*processcreds.ProviderError](err); ok {
		return noCredentials(err)
	}
	if unsent, ok := errors.AsType[*url.Error](err); ok {
		endpoint := "Amazon S3"
		if custom := b.client.Options().BaseEndpoint; custom != nil {
			endpoint = *custom
		}
		return fmt.Errorf("%s is not reachable (%w): check the network, AWS_ENDPOINT_URL and AWS_REGION", endpoint, unsent.Err)
	}
	refusal, ok := errors.AsType[smithy.APIError](err)
	if !ok {
		return err
	}
	said := strings.TrimSuffix(refusal.ErrorCode()+": "+b.strikeSecrets(refusal.ErrorMessage()), ".")
	switch status := statusOf(err); {
	case refusal.ErrorCode() == "NoSuchBucket":
		return b.noSuchBucket()
	case isMissing(err):
		return fs.ErrNotExist
	case status == http.StatusPreconditionFailed:
		return store.ErrChanged
	case status == http.StatusForbidden || status == http.StatusUnauthorized:
		return fmt.Errorf("%w (%s): check that the credentials (AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE) "+
			"are right and current, and that the bucket's policy allows this", fs.ErrPermission, said)
	default:
		return fmt.Errorf("the store answered %d (%s)", status, said)
	}
}

func (b *bucket) strikeSecrets(text string) string {
	for _, secret := range b.secrets {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "[secret]")
		}
	}
	return text
}

func (b *bucket) noSuchBucket() error {
	return fmt.Errorf("there is no bucket %q: check its name and AWS_ENDPOINT_URL, or create it", b.name)
}

func noCredentials(cause error) error {
	if _, ok := errors.AsType[*processcreds.ProviderError](cause); ok {
		// The SDK's message quotes what the process printed.
		return errors.New("no AWS credentials: the profile's credential_process failed, or printed something else than credentials")
	}
	return fmt.Errorf("no AWS credentials: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE, or log in again (%w)", cause)
}
