// Package remotetest helps to test stores against the servers that dev/with starts.
package remotetest

import (
	"context"
	"crypto/rand"
	mathrand "math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/weir/weir/tap/store"
)

// Folder returns a new folder on the server for a URL scheme, or skips the test. It is deleted afterwards.
func Folder(t *testing.T, scheme string) store.Location {
	t.Helper()
	root := os.Getenv("WEIR_TEST_" + strings.ToUpper(scheme))
	if root == "" {
		t.Skipf("needs a server: dev/with %s -- go test ./tap/...", scheme)
	}
	folder, err := store.Parse(root + "/" + rand.Text())
	Must(t, err)
	s, err := folder.Store(t.Context())
	Must(t, err)
	t.Cleanup(func() { Must(t, s.RemoveAll(context.Background(), folder.Path)) })
	return folder
}

// Must stops the test at an error.
func Must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// WantError checks that there is an error, and that it says all those things.
func WantError(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Fatalf("got %v, want an error that says %q", err, word)
		}
	}
}

// Noise returns bytes in which any misplaced part shows.
func Noise(size int) []byte {
	content := make([]byte, size)
	_, _ = mathrand.NewChaCha8([32]byte{}).Read(content)
	return content
}

// WantContent checks what a file holds.
func WantContent(t *testing.T, s store.Store, path string, want []byte) {
	t.Helper()
	got, err := store.ReadFile(t.Context(), s, path)
	Must(t, err)
	if string(got) != string(want) {
		t.Fatalf("%s holds %d bytes that are not the %d that were written", path, len(got), len(want))
	}
}
