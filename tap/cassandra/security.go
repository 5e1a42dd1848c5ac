package cassandra

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"os"
	"strings"

	gocql "github.com/apache/cassandra-gocql-driver/v2"

	"github.com/weir/weir/tap"
	"github.com/weir/weir/tap/internal/table"
)

// TLS says how nodes are verified. With its zero value, the system's authorities vouch for them.
// Its files are in PEM, and only the driver of a cluster needs them.
type TLS struct {
	// CA is a file of the authorities to trust instead.
	CA string
	// Cert and Key are files by which the client proves itself, if nodes ask it to.
	Cert, Key string
	// ServerName must be in every node's certificate. By default that is the URL's host, or the node's address.
	ServerName string
	// Insecure accepts any certificate.
	Insecure bool
}

func isVariable(name string) bool {
	return strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == ""
}

func (t *Table) variables() (user, password string) {
	prefix := cmp.Or(t.Credentials, "CASSANDRA")
	return prefix + "_USERNAME", prefix + "_PASSWORD"
}

func (t *Table) authenticator() gocql.Authenticator {
	user, password := t.variables()
	if os.Getenv(user) == "" {
		return anonymous(fmt.Sprintf("the cluster asks for a password: set %s and %s in the environment", user, password))
	}
	return gocql.PasswordAuthenticator{Username: os.Getenv(user), Password: os.Getenv(password)}
}

// anonymous answers a challenge with advice.
type anonymous string

func (a anonymous) Challenge([]byte) ([]byte, gocql.Authenticator, error) { return nil, nil, a }
func (a anonymous) Success([]byte) error                                  { return nil }
func (a anonymous) Error() string                                         { return string(a) }

// Access gives a cluster's workers the credentials, and the content of the files for TLS.
func (t *Table) Access(context.Context) (tap.Access, error) {
	environment := map[string]string{}
	if user, password := t.variables(); os.Getenv(user) != "" {
		environment[user], environment[password] = os.Getenv(user), os.Getenv(password)
	}
	if t.TLS != nil {
		for _, path := range []string{t.TLS.CA, t.TLS.Cert, t.TLS.Key} {
			content, err := readPEM(path)
			if err != nil {
				return tap.Access{}, table.Named(t, err)
			}
			environment[variableOfFile(path)] = base64.StdEncoding.EncodeToString(content)
		}
	}
	return tap.Access{Environment: environment}, nil
}

func variableOfFile(path string) string {
	return fmt.Sprintf("WEIR_PEM_%.8X", sha256.Sum256([]byte(path)))
}

func readPEM(path string) ([]byte, error) {
	if sent := os.Getenv(variableOfFile(path)); sent != "" || path == "" {
		return base64.StdEncoding.DecodeString(sent)
	}
	return os.ReadFile(path)
}

func (t *TLS) config() (*tls.Config, error) {
	ca, caErr := readPEM(t.CA)
	cert, certErr := readPEM(t.Cert)
	key, keyErr := readPEM(t.Key)
	if err := cmp.Or(caErr, certErr, keyErr); err != nil {
		return nil, fmt.Errorf("tls: %w", err)
	}
	config := &tls.Config{ServerName: t.ServerName, InsecureSkipVerify: t.Insecure}
	if t.CA != "" {
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(ca) {
			return nil, fmt.Errorf("tls: %s has no certificate in PEM", t.CA)
		}
	}
	if t.Cert != "" {
		pair, err := tls.X509KeyPair(cert, key)
		if err != nil {
			return nil, fmt.Errorf("%s and %s: %w", t.Cert, t.Key, err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}
