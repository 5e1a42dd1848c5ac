package remotetest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weir/weir/flowfile"
)

func TestACascadeWhoseMiddleIsRemote(t *testing.T) {
	for _, scheme := range []string{"s3", "hdfs"} {
		t.Run(scheme, func(t *testing.T) {
			remote, local := Folder(t, scheme), t.TempDir()
			write := func(name, content string) { Must(t, os.WriteFile(filepath.Join(local, name), []byte(content), 0o600)) }
			const params = "params: {local: null, remote: null"
			write("a.yaml", params+`}
sources: {totals: {path: "${remote}/tot*.parquet"}}
sinks: {totals: {path: "${local}/report.csv"}}`)
			write("b.yaml", params+`, most: {type: int}}
sources: {clean: {path: "${remote}/clean"}}
pipes: {totals: [{from: clean}, {group: {by: [shop], aggregate: {qty: sum(qty)}}}, {sort: [-qty]}, {checkpoint: summed}, {assert: qty <= params.most}]}
sinks: {totals: {path: "${remote}/totals.parquet"}}`)
			write("c.yaml", params+`}
sources: {sales: {path: "${local}/sales.csv", fields: {qty: int}}}
sinks: {sales: {path: "${remote}/clean/", format: parquet, partition: [shop]}}`)
			run := func(most, wantEnds, wantReport string) {
				t.Helper()
				cascade, err := flowfile.Cascade([]string{local}, map[string]string{"local": local, "remote": remote.String(), "most": most})
				Must(t, err)
				stats, err := cascade.Run(t.Context())
				var ends []string
				for _, flow := range stats.Flows {
					ends = append(ends, fmt.Sprint(flow.Status, flow.Restarted))
				}
				if report, _ := os.ReadFile(filepath.Join(local, "report.csv")); strings.Join(ends, " ") != wantEnds || string(report) != wantReport {
					t.Fatalf("the flows ended as %v with %v, and the report is %q", ends, err, report)
				}
			}
			const first, second = "shop,qty\nsouth,7\nnorth,5\n", "shop,qty\nnorth,20\nwest,1\n"
			write("sales.csv", "shop,qty\nnorth,2\nsouth,7\nnorth,3\n")
			run("10", "done[] done[] done[]", first)
			run("10", "skipped[] skipped[] skipped[]", first)
			write("sales.csv", "shop,qty\nwest,1\nnorth,20\n")
			run("10", "done[] failed[] blocked[]", first)
			run("20", "skipped[] done[summed] done[]", second)
			for name := range versions(t, remote) {
				if strings.Contains(name, ".weir-") && !strings.HasSuffix(name, ".weir-manifest") {
					t.Errorf("%s is left", name)
				}
			}
		})
	}
}
