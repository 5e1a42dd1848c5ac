package s3

import (
	"context"
	"slices"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials/ec2rolecreds"
	"github.com/aws/aws-sdk-go-v2/credentials/endpointcreds"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/weir/weir/tap/store"
)

func init() { store.RegisterDelegate("s3", delegate) }

func delegate(ctx context.Context) (map[string]string, error) {
	settings, err := loadSettings(ctx)
	if err != nil {
		return nil, err
	}
	credentials, err := settings.Credentials.Retrieve(ctx)
	if err != nil {
		return nil, noCredentials(err)
	}
	options := s3.NewFromConfig(settings, tune).Options()
	environment := map[string]string{"AWS_REGION": options.Region, "AWS_ENDPOINT_URL_S3": aws.ToString(options.BaseEndpoint)}
	if settings.RetryMaxAttempts > 0 {
		environment["AWS_MAX_ATTEMPTS"] = strconv.Itoa(settings.RetryMaxAttempts)
	}
	// The workers' machines have roles of their own, whose keys they can renew as they could not the driver's.
	if !slices.Contains([]string{ec2rolecreds.ProviderName, endpointcreds.ProviderName}, credentials.Source) {
		environment["AWS_ACCESS_KEY_ID"], environment["AWS_SECRET_ACCESS_KEY"] = credentials.AccessKeyID, credentials.SecretAccessKey
		environment["AWS_SESSION_TOKEN"] = credentials.SessionToken
	}
	return environment, nil
}
