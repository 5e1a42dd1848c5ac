# shellcheck shell=bash disable=SC2154
# MIT's KDC, with a ticket for the current user, and a keytab with which "hadoop" and "tez" secure their clusters.

install_service() {
	need micromamba
	micromamba create --yes --quiet --prefix "$home/env" --override-channels --channel conda-forge krb5
}

start_service() {
	local port realm=WEIR.TEST user path=$home/env/bin:$home/env/sbin
	port=$(free_ports 1)
	user=$(id -un)

	# No realm of the user's is within the command's reach.
	unset "${!KRB5@}"
	export KRB5_CONFIG=$work/krb5.conf KRB5CCNAME=FILE:$work/tickets
	export WEIR_TEST_KEYTAB=$work/keytab WEIR_TEST_PRINCIPAL=$user/localhost@$realm
	cat >"$KRB5_CONFIG" <<-END
		[libdefaults]
		default_realm = $realm
		dns_lookup_kdc = false
		dns_lookup_realm = false
		dns_canonicalize_hostname = false
		udp_preference_limit = 1
		[realms]
		$realm = {
		kdc = 127.0.0.1:$port
		kdc_listen = 127.0.0.1:$port
		kdc_tcp_listen = 127.0.0.1:$port
		database_name = $work/principals
		key_stash_file = $work/stash
		}
	END
	local administer=(env PATH="$path" KRB5_KDC_PROFILE="$KRB5_CONFIG") principal
	{
		"${administer[@]}" kdb5_util create -s -P "$RANDOM$RANDOM$RANDOM"
		for principal in "$user@$realm" "$WEIR_TEST_PRINCIPAL"; do
			"${administer[@]}" kadmin.local addprinc -randkey "$principal"
			"${administer[@]}" kadmin.local ktadd -k "$WEIR_TEST_KEYTAB" "$principal"
		done
	} >"$work/log" 2>&1 || fail "the realm could not be made"
	serve "${administer[@]}" krb5kdc -n
	await env PATH="$path" kinit -k -t "$WEIR_TEST_KEYTAB" "$user@$realm"
}
