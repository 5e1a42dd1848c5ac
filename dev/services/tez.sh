# shellcheck shell=bash disable=SC2154,SC2034
# The same cluster as "hadoop", with Tez.
# shellcheck source=/dev/null
source "$services/hadoop.sh"
installed_from+=("$files"/*)
task_class=org/apache/tez/runtime/library/input/OrderedGroupedKVInput
# Tez speculates only on another node.
nodes=2

install_service() {
	fetch_jars "$services/hadoop/pom.xml" "$home/lib"
	fetch_jars "$files/pom.xml" "$work/tez"
	# Where both have a library, Hadoop's version counts.
	local jar library
	for jar in "$work"/tez/*.jar; do
		library=${jar##*/}
		compgen -G "$home/lib/${library%%-[0-9]*}-[0-9]*" >/dev/null || mv "$jar" "$home/lib"
	done
	compile_server
}

start_service() {
	start_hadoop
	export WEIR_TEST_TEZ=$home
	site tez-site <<-END
		tez.ignore.lib.uris true
		tez.use.cluster.hadoop-libs true
		tez.am.launch.cluster-default.cmd-opts $container_options
		tez.am.launch.cmd-opts -Xmx512m
		tez.am.log.level WARN
		tez.am.tez-ui.webservice.enable false
		tez.am.am-rm.heartbeat.interval-ms.max 100
		tez.am.container.reuse.locality.delay-allocation-millis 0
		tez.am.container.reuse.non-local-fallback.enabled true
		tez.am.session.min.held-containers 2
		tez.am.sleep.time.before.exit.millis 0
		tez.task.launch.cluster-default.cmd-opts $container_options
		tez.task.launch.cmd-opts -Xss1m
		tez.task.log.level WARN
		tez.task.get-task.sleep.interval-ms.max 100
		tez.task.am.heartbeat.interval-ms.max 100
		tez.runtime.io.sort.mb 32
	END
}
