# shellcheck shell=bash disable=SC2154
# SeaweedFS as an S3 service that asks for credentials, with one empty bucket.

install_service() {
	need micromamba
	micromamba create --yes --quiet --prefix "$home/env" --override-channels --channel conda-forge seaweedfs=4.18
}

start_service() {
	need curl
	local ports bucket=weir-test
	read -ra ports <<<"$(free_ports 8)"

	# No account of the user's is within the command's reach.
	unset "${!AWS_@}"
	export AWS_CONFIG_FILE=/dev/null AWS_SHARED_CREDENTIALS_FILE=/dev/null AWS_EC2_METADATA_DISABLED=true
	export AWS_ENDPOINT_URL=http://127.0.0.1:${ports[6]} AWS_REGION=us-east-1 AWS_ACCESS_KEY_ID=weir-test
	AWS_SECRET_ACCESS_KEY=$(python3 -c 'import secrets; print(secrets.token_hex(20))')
	export AWS_SECRET_ACCESS_KEY WEIR_TEST_S3=s3://$bucket

	leftovers+=(/tmp/seaweedfs-{master-grpc-"${ports[1]}",volume-grpc-"${ports[3]}",filer-grpc-"${ports[5]}",s3-grpc-"${ports[7]}"}.sock)
	# The server takes its one account from the same variables.
	serve "$home/env/bin/weed" -logtostderr server -dir="$work" -ip=127.0.0.1 -ip.bind=127.0.0.1 \
		-master.telemetry=false -master.peers=none -master.volumeSizeLimitMB=1024 \
		-master.port="${ports[0]}" -master.port.grpc="${ports[1]}" \
		-volume.port="${ports[2]}" -volume.port.grpc="${ports[3]}" -volume.max=100 -volume.minFreeSpace=100MiB \
		-filer -filer.port="${ports[4]}" -filer.port.grpc="${ports[5]}" -filer.localSocket="$work/filer.sock" \
		-s3 -s3.port="${ports[6]}" -s3.port.grpc="${ports[7]}" -s3.port.iceberg=0 -s3.localSocket="$work/s3.sock"
	await s3_request PUT "$bucket"
	await s3_request PUT "$bucket/ready" --data-binary yes
	await s3_request DELETE "$bucket/ready"
}

s3_request() {
	curl --silent --show-error --fail --noproxy '*' --max-time 20 --request "$1" "$AWS_ENDPOINT_URL/$2" "${@:3}" \
		--aws-sigv4 "aws:amz:$AWS_REGION:s3" --user "$AWS_ACCESS_KEY_ID:$AWS_SECRET_ACCESS_KEY" \
		--header 'x-amz-content-sha256: UNSIGNED-PAYLOAD'
}
