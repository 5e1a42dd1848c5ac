package s3

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/weir/weir/tap/store"
)

const secret = "very-secret"

// mock makes a handler the only store that the SDK knows of, for answers that a sound server does not give.
func mock(t *testing.T, handle http.HandlerFunc) *httptest.Server {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	for name, value := range map[string]string{
		"AWS_ENDPOINT_URL": server.URL, "AWS_EC2_METADATA_DISABLED": "true", "AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
		"AWS_ACCESS_KEY_ID": "id", "AWS_SECRET_ACCESS_KEY": secret, "AWS_SESSION_TOKEN": secret + "-token",
	} {
		t.Setenv(name, value)
	}
	return server
}

func mockBucket(t *testing.T, handle http.HandlerFunc) *bucket {
	mock(t, handle)
	b, err := connect(t.Context(), "bucket")
	must(t, err)
	return b
}

func refuse(w http.ResponseWriter, status int, code, message string) {
	w.WriteHeader(status)
	fmt.Fprintf(w, "<Error><Code>%s</Code><Message>%s</Message></Error>", code, message)
}

func wantNoSecret(t *testing.T, err error, words ...string) {
	t.Helper()
	if wantError(t, err, words...); strings.Contains(err.Error(), secret) {
		t.Fatalf("the error shows a secret: %v", err)
	}
}

func TestWrongSettings(t *testing.T) {
	useProfile := func(t *testing.T, line string) {
		file := filepath.Join(t.TempDir(), "config")
		must(t, os.WriteFile(file, []byte("[default]\n"+line+"\n"), 0o600))
		t.Setenv("AWS_CONFIG_FILE", file)
		t.Setenv("AWS_ACCESS_KEY_ID", "")
	}
	for want, spoil := range map[string]func(*testing.T, *httptest.Server){
		"set AWS_ACCESS_KEY_ID": func(t *testing.T, _ *httptest.Server) { t.Setenv("AWS_ACCESS_KEY_ID", "") },
		"absent":                func(t *testing.T, _ *httptest.Server) { t.Setenv("AWS_PROFILE", "absent") },
		"is not reachable":      func(_ *testing.T, server *httptest.Server) { server.Close() },
		"must look like": func(t *testing.T, server *httptest.Server) {
			t.Setenv("AWS_ENDPOINT_URL", server.Listener.Addr().String())
		},
		"no user, password": func(t *testing.T, server *httptest.Server) {
			t.Setenv("AWS_ENDPOINT_URL", "http://me:"+secret+"@"+server.Listener.Addr().String())
		},
		"partial credentials": func(t *testing.T, _ *httptest.Server) { useProfile(t, "aws_secret_access_key = "+secret) },
		"credential_process": func(t *testing.T, _ *httptest.Server) {
			if runtime.GOOS == "windows" {
				t.Skip("needs a shell")
			}
			useProfile(t, "credential_process = echo "+secret)
		},
	} {
		t.Run(want, func(t *testing.T) {
			spoil(t, mock(t, func(http.ResponseWriter, *http.Request) {}))
			_, err := connect(t.Context(), "bucket")
			wantNoSecret(t, err, want)
		})
	}
}

func TestSecretsThatTheServerQuotesAreStruckOut(t *testing.T) {
	b := mockBucket(t, func(w http.ResponseWriter, r *http.Request) {
		refuse(w, http.StatusBadRequest, "InvalidToken", r.Header.Get("X-Amz-Security-Token"))
	})
	_, err := b.Stat(t.Context(), "/key")
	wantNoSecret(t, err, "s3://bucket/key", "InvalidToken")
}

func TestBusyStoreIsAskedAgain(t *testing.T) {
	var puts atomic.Int32
	b := mockBucket(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPut {
			w.WriteHeader([]int{503, 500, 429, 200}[puts.Add(1)-1])
		}
	})
	if must(t, store.WriteFile(t.Context(), b, "/key", []byte("x"))); puts.Load() != 4 {
		t.Fatalf("%d requests were made, want 4", puts.Load())
	}
}

func TestBucketInAnotherRegion(t *testing.T) {
	b := mockBucket(t, func(w http.ResponseWriter, r *http.Request) {
		if !strings.Contains(r.Header.Get("Authorization"), "/eu-north-1/") {
			w.Header().Set("X-Amz-Bucket-Region", "eu-north-1")
			w.WriteHeader(http.StatusMovedPermanently)
		}
	})
	must(t, store.WriteFile(t.Context(), b, "/key", nil))
}

func TestStoreThatIgnoresConditionsGivesNoLock(t *testing.T) {
	b := mockBucket(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			refuse(w, http.StatusNotFound, "NoSuchKey", "")
		}
	})
	_, err := b.Lock(t.Context(), "/.lock", "a run")
	wantError(t, err, "ignores conditional writes")
}

func TestOddKeys(t *testing.T) {
	var odd atomic.Value
	odd.Store("")
	b := mockBucket(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `<ListBucketResult><Contents><Key>in/</Key><Size>0</Size></Contents>
			<Contents><Key>in/a_$folder$</Key><Size>0</Size></Contents><Contents><Key>in/a+b%%</Key><Size>1</Size></Contents>%s</ListBucketResult>`, odd.Load())
	})
	if infos, err := b.List(t.Context(), "/in"); err != nil || len(infos) != 1 || infos[0].Path != "/in/a+b%" {
		t.Fatalf("got %+v, %v, want only the file", infos, err)
	}
	for _, prefix := range []string{"in//", "in/../", "in/./"} {
		odd.Store("<CommonPrefixes><Prefix>" + prefix + "</Prefix></CommonPrefixes>")
		_, err := b.List(t.Context(), "/in")
		wantError(t, err, "rename it")
	}
}

func TestEmptyObjectDoesNotHideAFolder(t *testing.T) {
	b := mockBucket(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("prefix") == "in/" {
			fmt.Fprint(w, "<ListBucketResult><Contents><Key>in/a</Key><Size>1</Size></Contents></ListBucketResult>")
		} else if r.Method == http.MethodGet {
			fmt.Fprint(w, `<ListBucketResult><Contents><Key>in</Key><Size>0</Size></Contents>
				<CommonPrefixes><Prefix>in/</Prefix></CommonPrefixes></ListBucketResult>`)
		}
	})
	want := store.Info{Path: "/in", Kind: store.Folder}
	if info, err := b.Stat(t.Context(), "/in"); info != want || err != nil {
		t.Errorf("Stat gave %+v, %v", info, err)
	}
	if infos, err := b.List(t.Context(), "/"); len(infos) != 1 || infos[0] != want {
		t.Errorf("List gave %+v, %v", infos, err)
	}
}
