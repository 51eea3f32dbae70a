git init -q -b main repository
cd repository
commit_file lefthook.yml "$(printf 'pre-commit:\n  commands:\n    first:\n      run: touch ../first')"
git tag original
lefthook install
git nova-kit init --profile self
commit_kit_files
assert_gate_runs
test -e ../first
lefthook install
assert_hooks_run
git worktree add -q ../linked
(cd ../linked; assert_gate_runs)

git clone -q . ../colleague
(cd ../colleague; lefthook install; commit_file bad.md '[x](missing.md)')
git nova-kit doctor --fix
assert_kit_lifecycle
