# shellcheck shell=bash disable=SC2154,SC2034
# The same cluster as "spark", from the distribution of Spark 3.5 (Scala 2.12), which needs Java 17.
# shellcheck source=/dev/null
source "$services/spark.sh"
installed_from+=("$services/spark3.sh")
scala_version=2.12

install_service() {
	fetch_jdk 17
	micromamba create --yes --quiet --no-deps --prefix "$home/env" --override-channels --channel conda-forge pyspark=3.5
	mv "$(find "$home/env" -type d -name pyspark -prune -path '*/pyspark' | head -n 1)" "$home/spark"
	chmod +x "$home"/spark/bin/*
	compile_server
}
