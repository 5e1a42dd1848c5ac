# shellcheck shell=bash disable=SC2154
# DuckDB and pyarrow, which read what weir writes and write what it reads. There is no server.

install_service() {
	python3 -m venv "$home"
	"$home/bin/python" -m pip install --quiet --disable-pip-version-check duckdb==2.0.1 pyarrow==27.0.0 pytz tzdata
}

start_service() {
	export WEIR_TEST_PYTHON=$home/bin/python
}
