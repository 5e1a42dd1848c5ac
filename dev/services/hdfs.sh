# shellcheck shell=bash disable=SC2154
# Hadoop's own mini cluster: a name node and a data node in one JVM.

install_service() {
	need mvn javac
	mvn --batch-mode --quiet --file "$files/pom.xml" -DoutputDirectory="$home/lib" \
		org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies
	mkdir "$home/server"
	mv "$home"/lib/hadoop-client-minicluster-*.jar "$home/server"
	javac -proc:none -cp "$home/lib/*:$home/server/*" -d "$home/server" "$files/MiniHdfs.java"
}

start_service() {
	need java
	local jars=("$home"/lib/*.jar)
	WEIR_TEST_HADOOP_CLASSPATH=$(IFS=: && echo "${jars[*]}")

	# No cluster of the user's is within the command's reach.
	unset "${!HADOOP_@}"
	export WEIR_TEST_HADOOP_CLASSPATH HADOOP_CONF_DIR=$work/conf
	mkdir "$HADOOP_CONF_DIR"

	# With a hosts file of its own, the JVM asks no name server.
	echo "127.0.0.1 localhost $(uname -n)" >"$work/hosts"
	serve java -Xmx1g -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData --add-opens java.base/java.lang=ALL-UNNAMED \
		-Djava.net.preferIPv4Stack=true -Djdk.net.hosts.file="$work/hosts" -Djava.io.tmpdir="$work" \
		-Dorg.slf4j.simpleLogger.defaultLogLevel=warn \
		-cp "$WEIR_TEST_HADOOP_CLASSPATH:$home/server/*:$home/server" MiniHdfs "$work"
	await test -e "$work/url"
	WEIR_TEST_HDFS=$(<"$work/url")
	export WEIR_TEST_HDFS
}
