// Command weir runs flow files. See docs/command-line.md.
package main

import (
	"github.com/weir/weir/cli"
	_ "github.com/weir/weir/tap/cassandra"
	_ "github.com/weir/weir/tap/hbase"
	_ "github.com/weir/weir/tap/hdfs"
	_ "github.com/weir/weir/tap/s3"
)

func main() { cli.Main() }
