# shellcheck shell=bash disable=SC2154
# HBase in one JVM: ZooKeeper, a master and two region servers, on the local disk.
# $WEIR_TEST_HBASE is its URL, to which /TABLE is added.
# shellcheck source=/dev/null
source "$services/lib/jvm.sh"
installed_from=("$files/pom.xml")

install_service() {
	# HBase 2.6 runs on nothing newer.
	fetch_jdk 17 &
	fetch_jars "$files/pom.xml" "$home/lib"
	wait $!
}

start_service() {
	local port
	port=$(free_ports 1)
	choose_jdk
	echo "127.0.0.1 localhost $(uname -n)" >"$work/hosts"
	mkdir "$work/conf"
	printf '%s\n' log4j.rootLogger=WARN,out log4j.logger.org.apache.hadoop.hbase.master.HMaster=INFO \
		log4j.appender.out{=org.apache.log4j.ConsoleAppender,.layout=org.apache.log4j.SimpleLayout} >"$work/conf/log4j.properties"
	hadoop_xml >"$work/conf/hbase-site.xml" <<-END
		hbase.tmp.dir $work/data
		hbase.zookeeper.property.clientPort $port
		hbase.zookeeper.quorum 127.0.0.1
		zookeeper.session.timeout 600000
		hbase.zookeeper.property.tickTime 30000
		hbase.master.hostname localhost
		hbase.master.ipc.address 127.0.0.1
		hbase.master.port 0
		hbase.master.info.port -1
		hbase.unsafe.regionserver.hostname localhost
		hbase.regionserver.ipc.address 127.0.0.1
		hbase.regionserver.port 0
		hbase.regionserver.info.port -1
		hbase.regionserver.handler.count 6
		hbase.master.wait.on.regionservers.mintostart 2
		hbase.master.start.timeout.localHBaseCluster 170000
		hbase.master.init.timeout.localHBaseCluster 170000
		hbase.procedure.remote.dispatcher.delay.msec 5
		hbase.unsafe.stream.capability.enforce false
		hbase.wal.provider filesystem
		hbase.hregion.memstore.flush.size 33554432
	END
	serve "$JAVA_HOME/bin/java" -Xmx1500m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData \
		--add-opens=java.base/{java.{io,nio,util,util.concurrent,lang,lang.reflect},sun.nio.ch,jdk.internal.{misc,ref}}=ALL-UNNAMED \
		-Djava.net.preferIPv4Stack=true -Djdk.net.hosts.file="$work/hosts" -Djava.io.tmpdir="$work" -Dzookeeper.forceSync=no \
		-cp "$work/conf:$home/lib/*" org.apache.hadoop.hbase.master.HMaster --localRegionServers=2 start
	await grep -q 'Master has completed initialization' "$work/log"
	export WEIR_TEST_HBASE=hbase://127.0.0.1:$port
}

# hadoop_xml turns lines of "KEY VALUE" into a configuration file.
hadoop_xml() {
	awk 'BEGIN { print "<configuration>" } { print "<property><name>" $1 "</name><value>" $2 "</value></property>" } END { print "</configuration>" }'
}
