# shellcheck shell=bash disable=SC2154
# What the services that start many short-lived JVMs have in common.

# fetch_jars POM FOLDER
fetch_jars() {
	need mvn
	mvn --batch-mode --quiet --file "$1" -DoutputDirectory="$2" -DincludeScope=runtime -Daether.dependencyCollector.impl=bf \
		-Daether.connector.basic.threads=16 org.apache.maven.plugins:maven-dependency-plugin:3.11.0:copy-dependencies
}

# fetch_jdk VERSION is for a service that cannot run on the machine's Java.
fetch_jdk() {
	need micromamba
	micromamba create --yes --quiet --no-deps --prefix "$home/jdk" --override-channels --channel conda-forge "openjdk=$1"
}

choose_jdk() {
	if [[ -d $home/jdk ]]; then
		JAVA_HOME=$home/jdk/lib/jvm
	else
		need java
		JAVA_HOME=$(dirname "$(dirname "$(readlink -f "$(command -v java)")")")
	fi
	export JAVA_HOME
}

# prepare_jvms JARS TASK_CLASS sets $jvm_options, with which JVMs start quickly and ask no name server.
# Their class path must begin with JARS. They note the classes that they load until a run has loaded TASK_CLASS,
# and the next run archives those, which halves the start of every JVM from then on.
prepare_jvms() {
	choose_jdk
	echo "127.0.0.1 localhost $(uname -n)" >"$work/hosts"
	jvm_options="-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData -Xlog:disable"
	jvm_options+=" -Djava.net.preferIPv4Stack=true -Djdk.net.hosts.file=$work/hosts"
	local archive=$home/classes.jsa
	mkdir -p "$home/classes"
	if [[ ! -e $archive ]] && grep -qrs "^$2 " "$home/classes"; then
		echo "dev/with $name: archiving classes" >&2
		# A killed JVM leaves half a last line.
		find "$home/classes" -type f -exec sed -s '$d' {} + | sed '/ source: /d; /^@cp /d; /^@array /d; s/ id: .*//' | awk '!seen[$0]++' >"$work/classes"
		"$JAVA_HOME/bin/java" -Xshare:dump -XX:SharedClassListFile="$work/classes" -XX:SharedArchiveFile="$archive.$$" \
			-XX:+UseSerialGC -cp "$1" >"$work/log" 2>&1 || fail "the classes could not be archived"
		mv "$archive.$$" "$archive"
		find "$home/classes" -type f -delete
	fi
	if [[ -e $archive ]]; then
		jvm_options+=" -XX:SharedArchiveFile=$archive"
	else
		jvm_options+=" -XX:DumpLoadedClassList=$home/classes/%p"
	fi
}
