# shellcheck shell=bash disable=SC2154
# DuckDB's command, which the benchmark races and checks its answers against. There is no server.

install_service() {
	need micromamba
	micromamba create --yes --quiet --prefix "$home/env" --override-channels --channel conda-forge duckdb-cli=1.5
}

start_service() {
	export WEIR_TEST_DUCKDB=$home/env/bin/duckdb
}
