# shellcheck shell=bash disable=SC2154
# logrotate, for the test of incremental sources. There is no server. If it is not installed, Debian's packages are
# unpacked into the cache, which needs no root.

install_service() {
	command -v logrotate >/dev/null || [[ -x /usr/sbin/logrotate ]] && return
	need apt-get dpkg-deb
	local package apt=(-qq -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work/cache" -o Debug::NoLocking=true -o APT::Sandbox::User="$(id -un)")
	mkdir -p "$work/lists/partial" "$work/cache"
	cd "$work" || return
	apt-get "${apt[@]}" update
	apt-get "${apt[@]}" download logrotate libpopt0
	for package in *.deb; do
		dpkg-deb --extract "$package" "$home"
	done
}

start_service() {
	need gzip
	local libraries
	for libraries in "$home"/usr/lib/*-linux-*; do
		[[ ! -d $libraries ]] || export LD_LIBRARY_PATH=$libraries${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
	done
	WEIR_TEST_LOGROTATE=$(PATH=$home/usr/sbin:$PATH:/usr/sbin command -v logrotate) || fail "install logrotate first, or delete $home"
	export WEIR_TEST_LOGROTATE
}
