# Shell functions of the guard scripts. Each function works in the current checkout.

# install_hook REPO installs the project's own hook script.
install_hook() {
	cp "$TESTDATA/../hooks/pre-receive" "$1/hooks/pre-receive"
	chmod +x "$1/hooks/pre-receive"
	git -C "$1" config nova.guard.kind bus
	git -C "$1" config nova.guard.branch main
}

# run_as NAME COMMAND... runs a command with NAME@example.com as git's author.
run_as() {
	author=$1
	shift
	GIT_AUTHOR_NAME=$author GIT_AUTHOR_EMAIL=$author@example.com "$@"
}

# commit_as NAME [FLAG...] commits everything.
commit_as() {
	author=$1
	shift
	git add -A
	run_as "$author" git commit -qm "By $author" "$@"
}

# write_note NAME N [HEADER...] writes from-NAME/N.md, a note to Cy whose id ends in N.
write_note() {
	lane=from-$1 name=$2.md
	mkdir -p "$lane"
	printf 'From: %s\nId: %s-%012d\nSubject: note %s\n' "$1" "$1" "$2" "$2" >"$lane/$name"
	shift 2
	[ $# -gt 0 ] || set -- 'To: Cy'
	printf '%s\n' "$@" '' 'Text.' >>"$lane/$name"
}

# edit_file FILE SED-SCRIPT
edit_file() {
	sed "$2" "$1" >"$WORK/edited"
	cat "$WORK/edited" >"$1"
}

add_keeper() { printf '[bus]\n\tkeeper = %s@example.com\n' "$1" >>.novaconfig; }

# push_without_hook pushes while the hook is disabled.
push_without_hook() {
	mv ../bus.git/hooks/pre-receive ../hook
	git push -q
	mv ../hook ../bus.git/hooks/pre-receive
}

# generate_key NAME creates a key, and prints its line for allowed_signers.
generate_key() {
	ssh-keygen -q -t "${2:-ed25519}" -N '' -C '' -f "$WORK/$1.key"
	echo "$1@example.com $(cat "$WORK/$1.key.pub")"
}

# sign_as NAME makes this checkout sign with that key.
sign_as() {
	git config commit.gpgsign true
	git config gpg.format ssh
	git config user.signingkey "$WORK/$1.key"
}
