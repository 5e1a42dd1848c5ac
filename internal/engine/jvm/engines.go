// Package jvm runs jobs on Spark, Hadoop MapReduce and Tez, through the Java bridge that it embeds.
// The bridge's source is in the module's folder bridge.
package jvm

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/weir/weir/internal/engine"
)

const mainClass = "weir.bridge.Main"

// launcher returns the command that runs the bridge with a cluster's own client.
type launcher func(jar string, settings engine.Settings) (*exec.Cmd, error)

// Spark opens a Spark application.
func Spark(ctx context.Context, settings engine.Settings) (engine.Session, error) {
	return open(ctx, settings, sparkSubmit)
}

// Hadoop opens a session whose jobs are MapReduce jobs.
func Hadoop(ctx context.Context, settings engine.Settings) (engine.Session, error) {
	return open(ctx, settings, func(jar string, _ engine.Settings) (*exec.Cmd, error) { return hadoopJar(jar, "hadoop") })
}

// Tez opens a Tez session.
func Tez(ctx context.Context, settings engine.Settings) (engine.Session, error) {
	return open(ctx, settings, tezJar)
}

// sensitive is what Spark itself hides.
var sensitive = regexp.MustCompile(`(?i)secret|password|token|access[._]?key`)

func sparkSubmit(jar string, settings engine.Settings) (*exec.Cmd, error) {
	program, err := find("spark-submit", "SPARK_HOME")
	if err != nil {
		return nil, err
	}
	if mode, given := settings.Properties["spark.submit.deployMode"]; given && mode != "client" {
		return nil, fmt.Errorf("spark.submit.deployMode cannot be %s: this process is the driver, so run it where the driver should be", mode)
	}
	return exec.Command(program, append(sparkArguments(settings), jar, "spark")...), nil
}

func sparkArguments(settings engine.Settings) []string {
	args := []string{"--class", mainClass, "--name", settings.Name, "--deploy-mode", "client"}
	// Some are needed before the JVM starts. It gets all of them later, where other users cannot see them.
	for _, key := range slices.Sorted(maps.Keys(settings.Properties)) {
		if property := key + "=" + settings.Properties[key]; strings.HasPrefix(key, "spark.") && !sensitive.MatchString(property) {
			args = append(args, "--conf", property)
		}
	}
	return args
}

func hadoopJar(jar, name string) (*exec.Cmd, error) {
	program, err := find("hadoop", "HADOOP_HOME")
	if err != nil {
		return nil, err
	}
	return exec.Command(program, "jar", jar, mainClass, name), nil
}

// tezJar adds Tez to Hadoop's class path, unless the user has put it there in some other way.
func tezJar(jar string, _ engine.Settings) (*exec.Cmd, error) {
	command, err := hadoopJar(jar, "tez")
	if err != nil {
		return nil, err
	}
	path := append(filepath.SplitList(os.Getenv("HADOOP_CLASSPATH")), filepath.SplitList(os.Getenv("TEZ_CONF_DIR"))...)
	if home := os.Getenv("TEZ_HOME"); home != "" {
		path = append(path, filepath.Join(home, "conf"), filepath.Join(home, "*"), filepath.Join(home, "lib", "*"))
	}
	command.Env = append(os.Environ(), "HADOOP_CLASSPATH="+strings.Join(path, string(filepath.ListSeparator)))
	return command, nil
}

// find looks in the installation that a variable names, or else on the PATH.
func find(program, homeVariable string) (string, error) {
	if home := os.Getenv(homeVariable); home != "" {
		path, err := exec.LookPath(filepath.Join(home, "bin", program))
		if err != nil {
			return "", fmt.Errorf("%s is %s, which has no bin/%s", homeVariable, home, program)
		}
		return path, nil
	}
	path, err := exec.LookPath(program)
	if err != nil {
		return "", fmt.Errorf("%s is not found: set %s, or add its folder to the PATH", program, homeVariable)
	}
	return path, nil
}
