// Package s3 makes s3://BUCKET/KEY paths usable in a program that imports it:
//
//	import _ "github.com/weir/weir/tap/s3"
//
// Credentials, the region and the endpoint come from the variables and files that the AWS command line reads.
package s3

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	awsretry "github.com/aws/aws-sdk-go-v2/aws/retry"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go/logging"

	"github.com/weir/weir/tap/internal/lazy"
	"github.com/weir/weir/tap/internal/retry"
	"github.com/weir/weir/tap/store"
)

func init() { lazy.Register("s3", traits, connect) }

var traits = store.Traits{ReadSize: 8 << 20, Parallel: parallel}

const (
	// defaultAttempts spans about twelve seconds.
	defaultAttempts = 10
	// probeAttempts is fewer, so that a wrong endpoint is reported soon.
	probeAttempts = 5
	parallel      = 16
	// partsInFlight bounds the memory of all of a bucket's uploads, beyond the part that each is filling.
	partsInFlight = 4
)

type bucket struct {
	name   string
	client *s3.Client
	// secrets are struck out of what the server says.
	secrets []string
	// sending holds a token for each part that is being uploaded.
	sending chan struct{}

	partSize, copySize int64
	leaseTerm          time.Duration
}

func connect(ctx context.Context, name string) (*bucket, error) {
	if name == "" {
		return nil, errors.New("the URL names no bucket: write s3://BUCKET/KEY")
	}
	settings, err := loadSettings(ctx)
	if err != nil {
		return nil, err
	}
	b := &bucket{
		name: name, client: s3.NewFromConfig(settings, tune), sending: make(chan struct{}, partsInFlight),
		partSize: 8 << 20, copySize: 256 << 20, leaseTerm: time.Minute,
	}
	if err := checkEndpoint(b.client.Options().BaseEndpoint); err != nil {
		return nil, err
	}
	credentials, err := settings.Credentials.Retrieve(ctx)
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), noCredentials(err))
	}
	b.secrets = []string{credentials.SecretAccessKey, credentials.SessionToken}
	return b, b.probe(ctx)
}

func loadSettings(ctx context.Context) (aws.Config, error) {
	settings, err := config.LoadDefaultConfig(ctx, config.WithLogger(logging.Nop{}))
	if err != nil {
		err = fmt.Errorf("the AWS settings cannot be used: %w", err)
	}
	return settings, err
}

func tune(o *s3.Options) {
	o.Region = cmp.Or(o.Region, "us-east-1")
	// Other stores than Amazon's seldom have a host name for each bucket, and some refuse the SDK's checksums.
	// Uploads carry Content-MD5 in their place.
	o.UsePathStyle = o.BaseEndpoint != nil
	o.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
	o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
	o.Retryer = awsretry.NewStandard(func(r *awsretry.StandardOptions) {
		r.MaxAttempts = defaultAttempts // AWS_MAX_ATTEMPTS is applied later.
		r.RateLimiter = ratelimit.None
		r.Backoff = awsretry.BackoffDelayerFunc(func(attempt int, _ error) (time.Duration, error) { return retry.Delay(attempt), nil })
		r.Retryables = append(r.Retryables, awsretry.IsErrorRetryableFunc(alsoPassing))
	})
	if client, ok := o.HTTPClient.(*awshttp.BuildableClient); ok {
		o.HTTPClient = client.WithTransportOptions(func(t *http.Transport) {
			t.DialContext, t.MaxIdleConnsPerHost = retry.Dial, 2*parallel
		}).Freeze()
	}
}

func checkEndpoint(endpoint *string) error {
	if endpoint == nil {
		return nil
	}
	u, err := url.Parse(*endpoint)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || store.Redact(*endpoint) != *endpoint {
		return errors.New("the S3 endpoint (AWS_ENDPOINT_URL or endpoint_url) must look like https://HOST:PORT, with no user, password or query")
	}
	return nil
}

// probe checks that the bucket exists, and turns to its region. A refusal is no error, as a policy may allow only some keys.
func (b *bucket) probe(ctx context.Context) error {
	_, err := b.client.HeadBucket(ctx, &s3.HeadBucketInput{Bucket: &b.name}, func(o *s3.Options) {
		o.RetryMaxAttempts = cmp.Or(o.RetryMaxAttempts, probeAttempts)
	})
	response := responseOf(err)
	switch {
	case err == nil:
		return nil
	case response == nil || response.StatusCode >= http.StatusInternalServerError:
		return b.reason(err)
	case response.StatusCode == http.StatusNotFound:
		return b.noSuchBucket()
	}
	if region := response.Header.Get("X-Amz-Bucket-Region"); region != "" {
		b.client = s3.New(b.client.Options(), func(o *s3.Options) { o.Region = region })
	}
	return nil
}
