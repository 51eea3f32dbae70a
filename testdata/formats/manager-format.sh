export PRE_COMMIT_HOME=$PWD/cache
git init -q -b main repository
cd repository
commit_file "$file" "$text"
git tag original
$manager install
git nova-kit init --profile team --harness claude
git nova-kit init --profile self
git nova-kit uninstall --profile team
commit_kit_files
assert_gate_runs
test -e ../first
git nova-kit uninstall
git diff --exit-code original -- . ':!*.md'
