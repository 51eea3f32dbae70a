git init -q -b main repository
cd repository
commit_file .husky/pre-commit 'exit 0'
git tag original
# The gate runs before husky is installed, and after each installation.
git nova-kit init --profile self
commit_kit_files
assert_gate_runs
husky
assert_gate_runs
git nova-kit doctor --fix
husky
assert_hooks_run

git clone -q . ../colleague
(cd ../colleague; husky; commit_file bad.md '[x](missing.md)')
assert_kit_lifecycle
