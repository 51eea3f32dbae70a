git init -q -b main repository
cd repository
git nova-kit init --profile self
git add .
assert_exit 0 'ok this repository' git nova-kit doctor
echo '*.md filter=absent' >.gitattributes
assert_exit 1 'FAIL this repository: .*"absent" is not configured' git nova-kit doctor
rm .gitattributes

# Only a recent git follows this include. Doctor must pass exactly if the gate runs.
git config --file .git/included core.hooksPath .git/other-hooks
git config "includeIf.worktree:$(pwd -P).path" included
git nova-kit init
rm -f .git/hooks/*
if git nova-kit doctor; then assert_gate_runs; else assert_exit 1 'git runs the hooks in .git/hooks' git nova-kit doctor; fi
