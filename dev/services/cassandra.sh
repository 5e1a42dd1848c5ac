# shellcheck shell=bash disable=SC2154
# Three Cassandra nodes from 127.0.0.1 up, and a keyspace with a replica on each. For another cluster, set
#   WEIR_CASSANDRA_NODES        to the number of nodes,
#   WEIR_CASSANDRA_PARTITIONER  to Random or ByteOrdered, or
#   WEIR_CASSANDRA_SECURE       to anything, for TLS and a password (with one node).
# The folder $WEIR_TEST_CASSANDRA_NODES has each node's process id in ADDRESS/pid, and for TLS ca.pem and key.pem,
# by which the node and its clients both prove themselves.
# shellcheck source=/dev/null
source "$services/lib/jvm.sh"
installed_from=("$files/pom.xml")

install_service() {
	# Cassandra 5 runs on nothing newer.
	fetch_jdk 17 &
	fetch_jars "$files/pom.xml" "$home/lib"
	wait $!
}

start_service() {
	local nodes=${WEIR_CASSANDRA_NODES:-3} node ports
	read -ra ports <<<"$(free_ports 2)"
	choose_jdk
	unset "${!CASSANDRA_@}"
	export WEIR_TEST_CASSANDRA=cassandra://127.0.0.1:${ports[0]}/weir WEIR_TEST_CASSANDRA_NODES=$work
	echo "127.0.0.1 localhost $(uname -n)" >"$work/hosts"
	echo '<configuration><appender name="out" class="ch.qos.logback.core.ConsoleAppender">
		<encoder><pattern>%d{HH:mm:ss} %p %c{0}: %m%n</pattern></encoder></appender>
		<root level="WARN"><appender-ref ref="out"/></root></configuration>' >"$work/logback.xml"
	[[ -z ${WEIR_CASSANDRA_SECURE-} ]] || make_certificate
	for ((node = 1; node <= nodes; node++)); do
		mkdir -p "$work/127.0.0.$node/triggers"
		configure_node "127.0.0.$node" "${ports[@]}" >"$work/127.0.0.$node/cassandra.yaml"
		serve run_node "$work/127.0.0.$node"
	done
	for ((node = 1; node <= nodes; node++)); do
		await bash -c ": </dev/tcp/127.0.0.$node/${ports[0]} || { sleep 1; false; }"
	done
	await cql "CREATE KEYSPACE IF NOT EXISTS weir WITH durable_writes = false
		AND replication = {'class': 'NetworkTopologyStrategy', 'datacenter1': $nodes}"
	await cql "CREATE TABLE IF NOT EXISTS weir.ready (id int PRIMARY KEY)"
	for ((node = 1; node <= nodes; node++)); do
		await cql "SELECT * FROM weir.ready" "127.0.0.$node"
	done
	if [[ -n ${WEIR_CASSANDRA_SECURE-} ]]; then
		CASSANDRA_PASSWORD=$(python3 -c 'import secrets; print(secrets.token_hex(20))')
		export CASSANDRA_USERNAME=weir CASSANDRA_PASSWORD
		await cql "CREATE ROLE IF NOT EXISTS weir WITH SUPERUSER = true AND LOGIN = true AND PASSWORD = '$CASSANDRA_PASSWORD'"
	fi
}

# cql STATEMENT [ADDRESS]
cql() {
	python3 "$files/cql.py" "${2-127.0.0.1}" "${ports[0]}" ${WEIR_CASSANDRA_SECURE:+"$work"} <<<"$1" || { sleep 1 && false; }
}

make_certificate() {
	need openssl
	openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=weir-test -addext subjectAltName=IP:127.0.0.1 \
		-keyout "$work/key.pem" -out "$work/ca.pem" 2>>"$work/log"
	openssl pkcs12 -export -inkey "$work/key.pem" -in "$work/ca.pem" -passout pass:weir-test -out "$work/node.p12"
}

# configure_node ADDRESS CLIENT_PORT PEER_PORT
configure_node() {
	cat <<-END
		cluster_name: weir
		partitioner: org.apache.cassandra.dht.${WEIR_CASSANDRA_PARTITIONER:-Murmur3}Partitioner
		num_tokens: 16
		endpoint_snitch: SimpleSnitch
		seed_provider: [{class_name: org.apache.cassandra.locator.SimpleSeedProvider, parameters: [{seeds: "127.0.0.1:$3"}]}]
		auto_bootstrap: false
		listen_address: $1
		rpc_address: $1
		native_transport_port: $2
		storage_port: $3
		commitlog_sync: periodic
		commitlog_sync_period: 60s
		memtable_heap_space: 600MiB
		memtable_cleanup_threshold: 0.6
		concurrent_compactors: 1
		auto_snapshot: false
		hinted_handoff_enabled: false
		concurrent_reads: 4
		concurrent_writes: 4
		native_transport_max_threads: 16
		phi_convict_threshold: 12
		read_request_timeout: 20s
		range_request_timeout: 20s
		write_request_timeout: 20s
		request_timeout: 20s
	END
	[[ -z ${WEIR_CASSANDRA_SECURE-} ]] || cat <<-END
		authenticator: PasswordAuthenticator
		client_encryption_options: {enabled: true, optional: false, require_client_auth: true, store_type: PKCS12,
		  keystore: $work/node.p12, keystore_password: weir-test, truststore: $work/node.p12, truststore_password: weir-test}
	END
}

# run_node FOLDER
run_node() {
	echo $BASHPID >"$1/pid"
	exec "$JAVA_HOME/bin/java" -Xms1500m -Xmx1500m -Xmn400m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData \
		-javaagent:"$(echo "$home"/lib/jamm-*.jar)" -Djdk.attach.allowAttachSelf=true \
		--add-opens=java.base/{java.{io,nio,util,util.concurrent,util.concurrent.atomic,lang,lang.reflect,net},sun.nio.ch}=ALL-UNNAMED \
		--add-opens=java.base/jdk.internal.{misc,ref,loader,reflect,math,module}=ALL-UNNAMED \
		--add-opens={jdk.management/com.sun.management.internal,java.rmi/sun.rmi.{registry,server}}=ALL-UNNAMED \
		-Djava.net.preferIPv4Stack=true -Djdk.net.hosts.file="$work/hosts" -Djava.io.tmpdir="$1" \
		-Dlogback.configurationFile="$work/logback.xml" -Dcassandra-foreground=yes \
		-Dcassandra.{config="file://$1/cassandra.yaml",storagedir="$1",logdir="$1",triggers_dir="$1/triggers"} \
		-Dcassandra.{skip_wait_for_gossip_to_settle=0,ring_delay_ms=1000,allow_unsafe_join=true,superuser_setup_delay_ms=0} \
		-Dcassandra.{size_recorder_interval=60,unsafesystem=true,test.flush_local_schema_changes=false,skip_sync=true} \
		-cp "$home/lib/*" org.apache.cassandra.service.CassandraDaemon
}
