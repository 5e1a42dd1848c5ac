//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// compare has DuckDB check that two folders' one output holds the same records. Floats may differ in the ninth digit.
func (b *bench) compare(expected, actual string, ordered bool) error {
	outputs, err := os.ReadDir(expected)
	if err != nil || len(outputs) != 1 {
		return fmt.Errorf("DuckDB wrote %d outputs, not one: %w", len(outputs), err)
	}
	read := func(folder string) string {
		path := quoted(filepath.Join(folder, outputs[0].Name()))
		if outputs[0].IsDir() {
			return "read_parquet('" + path + "/**/*.parquet')"
		}
		return "read_csv('" + path + `', header = true, delim = ',', quote = '"', escape = '"', sample_size = -1)`
	}
	// The second table has the types that DuckDB finds in its own output.
	load := fmt.Sprintf("SET TimeZone = 'UTC'; CREATE TABLE e AS FROM %s; CREATE TABLE a AS FROM e LIMIT 0; INSERT INTO a BY NAME FROM %s;\n",
		read(expected), read(actual))
	described, err := output(b.sql(b.scratch, fmt.Sprintf(
		"SELECT column_name, column_type FROM (DESCRIBE FROM %s) ORDER BY column_type = 'DOUBLE', column_name;", read(expected))))
	if err != nil {
		return err
	}
	var columns, differences []string
	for line := range strings.Lines(described) {
		name, kind, _ := strings.Cut(strings.TrimSpace(line), "|")
		difference := `e."%[1]s" IS DISTINCT FROM a."%[1]s"`
		if kind == "DOUBLE" {
			difference += ` AND (abs(e."%[1]s" - a."%[1]s") < 1e-9 * abs(e."%[1]s")) IS NOT TRUE`
		}
		columns, differences = append(columns, `"`+name+`"`), append(differences, fmt.Sprintf(difference, name))
	}
	order := strings.Join(columns, ", ")
	if ordered {
		order = "rowid"
	}
	wrong, err := output(b.sql(b.scratch, load+fmt.Sprintf(
		"SELECT count(*) FROM (FROM e ORDER BY %s) e POSITIONAL JOIN (FROM a ORDER BY %[1]s) a WHERE %s;", order, strings.Join(differences, " OR "))))
	if err == nil && wrong != "0" {
		err = fmt.Errorf("weir's output differs from DuckDB's in %s records", wrong)
	}
	return err
}
