package jvm_test

import (
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/weir/weir/internal/engine"
	"github.com/weir/weir/internal/engine/jvm"
)

func refuses(t *testing.T, open engine.Open, properties map[string]string, want string) {
	t.Helper()
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	session, err := open(t.Context(), settings(properties))
	if err == nil {
		session.Close()
	}
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
	if left, _ := filepath.Glob(filepath.Join(temp, "weir-*")); len(left) > 0 {
		t.Errorf("%s is left", left)
	}
}

func TestMissingClients(t *testing.T) {
	home := t.TempDir()
	t.Setenv("PATH", home)
	t.Setenv("SPARK_HOME", "")
	t.Setenv("HADOOP_HOME", home)
	refuses(t, jvm.Spark, nil, "spark-submit is not found: set SPARK_HOME")
	refuses(t, jvm.Tez, nil, "HADOOP_HOME is "+home+", which has no bin/hadoop")
}

func TestAClientThatFailsIsQuoted(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs a shell")
	}
	bin := t.TempDir()
	if err := os.WriteFile(filepath.Join(bin, "hadoop"), []byte("#!/bin/sh\necho 'JAVA_HOME is not set' >&2\nexit 3\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin)
	t.Setenv("HADOOP_HOME", "")
	refuses(t, jvm.Hadoop, nil, "hadoop ended (exit status 3)\nJAVA_HOME is not set")
}

func TestNeverALocalRun(t *testing.T) {
	eachClusterAtLength(t, func(t *testing.T, name string, s subject) {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		listener.Close()
		nobody := listener.Addr().String()
		switch name {
		case "spark":
			refuses(t, s.open, map[string]string{"spark.master": "spark://" + nobody}, "the Spark master spark://"+nobody+" cannot be reached")
			t.Setenv("SPARK_CONF_DIR", t.TempDir())
			refuses(t, s.open, nil, "no Spark cluster is configured")
			return
		case "hadoop":
			refuses(t, s.open, map[string]string{"mapreduce.framework.name": "local"}, "no Hadoop cluster is configured")
		case "tez":
			refuses(t, s.open, map[string]string{"tez.local.mode": "true"}, "no Tez cluster is configured")
		}
		refuses(t, s.open, map[string]string{"yarn.resourcemanager.address": nobody}, "resource manager cannot be reached")
	})
}
