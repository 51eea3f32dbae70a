# assert_exit CODE PATTERN COMMAND...: COMMAND exits with CODE, and its output matches PATTERN.
assert_exit() {
	expected_code=$1 pattern=$2 actual_code=0
	shift 2
	output=$("$@" 2>&1) || actual_code=$?
	[ "$actual_code" = "$expected_code" ] && printf '%s\n' "$output" | grep -Eq -e "$pattern"
}

# commit_file PATH TEXT [OPTION]: writes, stages and commits one file.
commit_file() {
	mkdir -p "$(dirname "$1")"
	printf '%s\n' "$2" >"$1"
	git add "$1"
	git commit -q -m "Write $1" ${3:-}
}

# assert_gate_runs: a valid commit is accepted, and a broken link is rejected.
assert_gate_runs() {
	commit_file "good-$(git rev-list --count --all).md" '# Good'
	assert_exit 1 'LINKS FAIL bad.md:1' commit_file bad.md '[x](missing.md)'
	git rm -qf bad.md
}

# assert_hooks_run: assert_gate_runs, and the same for a deletion, git am and git revert.
assert_hooks_run() {
	assert_gate_runs
	commit_file target.md '# Target'
	commit_file link.md '[x](target.md)'
	git rm -q target.md
	assert_exit 1 'LINKS FAIL link.md:1' git commit -q -m 'Remove target.md'
	git reset -q --hard
	assert_exit 0 'LINKS FAIL link.md:1' git revert --no-edit HEAD~1
	git format-patch -1 --stdout >../patch
	git reset -q --hard HEAD~1
	assert_exit 1 'LINKS FAIL link.md:1' git am ../patch
	git am --abort
}

# assert_kit_lifecycle: doctor passes, init changes nothing, and uninstall restores
# the tracked files of the tag "original".
assert_kit_lifecycle() {
	git nova-kit doctor
	assert_exit 0 'created=0 updated=0 removed=0' git nova-kit init
	git nova-kit uninstall
	git diff --exit-code original -- . ':!*.md'
	git add -A
	commit_file unchecked.md '[x](missing.md)'
}

# commit_kit_files: commits what init wrote.
commit_kit_files() {
	git add -A
	git commit -q --no-verify -m 'Install the gate'
}
