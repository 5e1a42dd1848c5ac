# shellcheck shell=bash disable=SC2154
# HDFS and YARN with one node, for MapReduce. Inside "dev/with kerberos", they are secured by it.
# shellcheck source=/dev/null
source "$services/lib/jvm.sh"
installed_from=("$services"/hadoop/*)
task_class=org/apache/hadoop/mapred/ReduceTask
nodes=1

install_service() {
	fetch_jars "$files/pom.xml" "$home/lib"
	compile_server
}

compile_server() {
	choose_jdk
	install -D "$services/hadoop/hadoop" "$home/bin/hadoop"
	"$JAVA_HOME/bin/javac" -d "$work/agent" "$services/hadoop/Loopback.java"
	printf '%s\n' 'Premain-Class: Loopback' 'Can-Redefine-Classes: true' >"$work/manifest"
	"$JAVA_HOME/bin/jar" --create --file "$home/loopback.jar" --manifest "$work/manifest" -C "$work/agent" .
	"$JAVA_HOME/bin/javac" -proc:none -cp "$home/lib/*" -d "$home/server" "$services/hadoop/Cluster.java"
	# The daemons need folders for their web pages, which Maven does not have.
	mkdir -p "$home"/server/webapps/{hdfs,datanode,static}
}

# site NAME turns lines of "KEY VALUE" into one of Hadoop's configuration files.
site() {
	{
		echo '<configuration>'
		sed -E '/^(#|$)/d; s|^([^ ]+) *(.*)|<property><name>\1</name><value>\2</value></property>|'
		echo '</configuration>'
	} >"$HADOOP_CONF_DIR/$1.xml"
}

start_service() {
	start_hadoop
	export WEIR_TEST_HADOOP=$home
}

start_hadoop() {
	local ports
	read -ra ports <<<"$(free_ports 5)"
	prepare_jvms "$home/lib/*" "$task_class"
	# shellcheck disable=SC2016 # It is a nested class.
	"$JAVA_HOME/bin/java" -XX:TieredStopAtLevel=1 -cp "$home/loopback.jar" 'Loopback$Patch' "$work/Net.class"
	jvm_options+=" -javaagent:$home/loopback.jar=$work/Net.class"
	jvm_options+=" --add-opens=java.base/java.lang=ALL-UNNAMED ${KRB5_CONFIG:+-Djava.security.krb5.conf=$KRB5_CONFIG}"
	# shellcheck disable=SC2016 # A container's own script expands it.
	container_options="$jvm_options -cp $home/lib/*:"'$CLASSPATH'

	# No cluster of the user's is within the command's reach.
	unset "${!HADOOP_@}" "${!YARN_@}" "${!TEZ_@}"
	export HADOOP_HOME=$home HADOOP_CONF_DIR=$work/conf HADOOP_OPTS=$jvm_options PATH=$home/bin:$PATH
	export WEIR_TEST_HDFS=hdfs://localhost:${ports[0]}
	mkdir "$HADOOP_CONF_DIR"
	configure_hdfs
	configure_yarn "${ports[@]:1}"
	configure_mapreduce

	# shellcheck disable=SC2086 # The options are words.
	serve "$JAVA_HOME/bin/java" $jvm_options -Xmx1g -Djava.io.tmpdir="$work" \
		-cp "$home/lib/*:$HADOOP_CONF_DIR:$home/server" Cluster "$work/ready" "$nodes"
	await test -e "$work/ready"
}

# Each container is a process group of its own.
stop_service() {
	local file
	for file in "$work"/data/nm-local-dir/*/nmPrivate/*/*/*.pid; do
		[[ ! -s $file ]] || kill -KILL -- "-$(<"$file")"
	done
}

# secured passes its input on only inside "dev/with kerberos".
secured() {
	[[ -z ${WEIR_TEST_KEYTAB-} ]] || cat
}

configure_hdfs() {
	cat >"$HADOOP_CONF_DIR/log4j.properties" <<-END
		log4j.rootLogger=WARN,console
		log4j.appender.console=org.apache.log4j.ConsoleAppender
		log4j.appender.console.target=System.err
		log4j.appender.console.layout=org.apache.log4j.PatternLayout
		log4j.appender.console.layout.ConversionPattern=%d{HH:mm:ss.SSS} %p %c{1}: %m%n
	END
	site core-site <<-END
		fs.defaultFS $WEIR_TEST_HDFS
		hadoop.tmp.dir $work/data
		hadoop.security.group.mapping org.apache.hadoop.security.NullGroupsMapping
		$(secured <<<"hadoop.security.authentication kerberos")
	END
	site hdfs-site <<-END
		dfs.replication 1
		dfs.blocksize 8m
		dfs.namenode.http-address localhost:0
		dfs.namenode.safemode.extension 0
		dfs.namenode.edits.noeditlogchannelflush true
		dfs.datanode.hostname localhost
		dfs.datanode.address localhost:0
		dfs.datanode.http.address localhost:0
		dfs.datanode.ipc.address localhost:0
		dfs.client.block.write.locateFollowingBlock.initial.delay.ms 20
		dfs.client.block.write.locateFollowingBlock.retries 12
		$(secured <<-SECURED
			dfs.block.access.token.enable true
			dfs.data.transfer.protection authentication
			ignore.secure.ports.for.testing true
			dfs.namenode.kerberos.principal ${WEIR_TEST_PRINCIPAL-}
			dfs.namenode.keytab.file ${WEIR_TEST_KEYTAB-}
			dfs.datanode.kerberos.principal ${WEIR_TEST_PRINCIPAL-}
			dfs.datanode.keytab.file ${WEIR_TEST_KEYTAB-}
			dfs.web.authentication.kerberos.principal ${WEIR_TEST_PRINCIPAL-}
		SECURED
		)
	END
}

# configure_yarn PORT PORT PORT PORT gives each node room for two jobs' masters and two tasks. It kills a container that outgrows its memory.
configure_yarn() {
	site yarn-site <<-END
		yarn.resourcemanager.hostname localhost
		yarn.resourcemanager.address localhost:$1
		yarn.resourcemanager.scheduler.address localhost:$2
		yarn.resourcemanager.resource-tracker.address localhost:$3
		yarn.resourcemanager.webapp.address localhost:$4
		yarn.resourcemanager.admin.address localhost:0
		yarn.resourcemanager.nodemanagers.heartbeat-interval-ms 150
		yarn.resourcemanager.max-completed-applications 100
		yarn.client.application-client-protocol.poll-interval-ms 100
		yarn.scheduler.minimum-allocation-mb 256
		yarn.scheduler.maximum-allocation-mb 4096
		yarn.application.classpath $HADOOP_CONF_DIR
		yarn.nodemanager.hostname localhost
		yarn.nodemanager.localizer.address localhost:0
		yarn.nodemanager.webapp.address localhost:0
		yarn.nodemanager.log-dirs $work/logs
		yarn.nodemanager.log.retain-seconds 600
		yarn.nodemanager.resource.memory-mb 4096
		yarn.nodemanager.resource.cpu-vcores 2
		yarn.nodemanager.vmem-check-enabled false
		yarn.nodemanager.localizer.cache.target-size-mb 500
		yarn.nodemanager.localizer.cache.cleanup.interval-ms 60000
		yarn.nodemanager.disk-health-checker.enable false
		yarn.nodemanager.env-whitelist JAVA_HOME,HADOOP_CONF_DIR,PATH,LANG
		yarn.nodemanager.aux-services mapreduce_shuffle
		yarn.nodemanager.aux-services.mapreduce_shuffle.class org.apache.hadoop.mapred.ShuffleHandler
		$(secured <<-SECURED
			yarn.resourcemanager.principal ${WEIR_TEST_PRINCIPAL-}
			yarn.resourcemanager.keytab ${WEIR_TEST_KEYTAB-}
			yarn.nodemanager.principal ${WEIR_TEST_PRINCIPAL-}
			yarn.nodemanager.keytab ${WEIR_TEST_KEYTAB-}
		SECURED
		)
	END
	site capacity-scheduler <<-END
		yarn.scheduler.capacity.root.queues default
		yarn.scheduler.capacity.root.default.capacity 100
		yarn.scheduler.capacity.maximum-am-resource-percent 0.5
		yarn.scheduler.capacity.node-locality-delay -1
	END
}

configure_mapreduce() {
	site mapred-site <<-END
		mapreduce.framework.name yarn
		mapreduce.application.classpath $HADOOP_CONF_DIR
		mapreduce.shuffle.port 0
		mapreduce.client.submit.file.replication 1
		mapreduce.jobhistory.address localhost:0
		mapreduce.jobhistory.webapp.address localhost:0
		mapreduce.job.reduce.slowstart.completedmaps 1
		mapreduce.task.io.sort.mb 32
		mapreduce.task.progress-report.interval 500
		mapreduce.map.log.level WARN
		mapreduce.reduce.log.level WARN
		mapreduce.admin.map.child.java.opts $container_options
		mapreduce.admin.reduce.child.java.opts $container_options
		yarn.app.mapreduce.am.admin-command-opts $container_options
		yarn.app.mapreduce.am.command-opts -Xmx512m
		yarn.app.mapreduce.am.resource.mb 1024
		yarn.app.mapreduce.am.log.level WARN
		yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms 150
		yarn.app.mapreduce.am.staging-dir /user
	END
}
