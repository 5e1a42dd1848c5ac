# shellcheck shell=bash disable=SC2154
# A standalone Spark cluster: a master, and two workers with room for one executor each.
# shellcheck source=/dev/null
source "$services/lib/jvm.sh"
installed_from=("$services"/spark/*)
scala_version=2.13

install_service() {
	fetch_jars "$files/pom.xml" "$home/spark/jars"
	install -D "$files/spark-submit" "$home/spark/bin/spark-submit"
	compile_server
}

compile_server() {
	choose_jdk
	touch "$home/spark/RELEASE"
	"$JAVA_HOME/bin/javac" -proc:none -cp "$home/spark/jars/*" -d "$home/server" "$services/spark/Standalone.java"
}

start_service() {
	need curl
	local ports jars="$home/spark/jars/*"
	read -ra ports <<<"$(free_ports 2)"
	prepare_jvms "$jars" org/apache/spark/shuffle/BlockStoreShuffleReader

	# No cluster of the user's is within the command's reach.
	unset "${!SPARK_@}" MASTER
	export SPARK_HOME=$home/spark SPARK_CONF_DIR=$work/conf SPARK_LOCAL_IP=127.0.0.1 SPARK_LOCAL_DIRS=$work/local
	export SPARK_SCALA_VERSION=$scala_version PATH=$home/spark/bin:$PATH WEIR_TEST_SPARK=spark://127.0.0.1:${ports[0]}
	mkdir "$SPARK_CONF_DIR" "$SPARK_LOCAL_DIRS"
	cat >"$SPARK_CONF_DIR/spark-defaults.conf" <<-END
		spark.master $WEIR_TEST_SPARK
		spark.driver.extraClassPath $jars
		spark.driver.extraJavaOptions $jvm_options
		spark.executor.extraClassPath $jars
		spark.executor.extraJavaOptions $jvm_options
		spark.ui.enabled false
		spark.locality.wait 0
	END
	cat >"$SPARK_CONF_DIR/log4j2.properties" <<-END
		rootLogger = warn, console
		appender.console.type = Console
		appender.console.name = console
		appender.console.target = SYSTEM_ERR
		appender.console.layout.type = PatternLayout
		appender.console.layout.pattern = %d{HH:mm:ss.SSS} %p %c{1}: %m%n
	END

	# shellcheck disable=SC2086 # The options are words.
	serve "$JAVA_HOME/bin/java" $jvm_options -Xmx512m -Djava.io.tmpdir="$work" --add-opens java.base/sun.nio.ch=ALL-UNNAMED \
		-Dspark.master.rest.enabled=false -Dspark.worker.cleanup.enabled=true -Dspark.worker.cleanup.interval=60 -Dspark.worker.cleanup.appDataTtl=300 \
		-cp "$jars:$SPARK_CONF_DIR:$home/server" Standalone "${ports[@]}"
	await workers_are_alive "${ports[1]}"
}

workers_are_alive() {
	curl --silent --fail --noproxy '*' "http://127.0.0.1:$1/json/" | grep '"aliveworkers" *: *2'
}
