git init -q -b main repository
cd repository
git nova-kit init --profile self
commit_kit_files
has_config_hooks() { git help --config | grep -q '^hook\..*\.command'; }

# A hooks directory without the script disables no check, but /dev/null and removal do.
if has_config_hooks; then
	mkdir .githooks
	git config core.hooksPath .githooks
	assert_gate_runs
	git config --unset core.hooksPath
	mv .git/hooks/pre-commit .git/hooks/pre-commit.legacy
	git hook run pre-commit >../output 2>&1
	printf '#!/bin/sh\nexec "$0.legacy"\n' >.git/hooks/pre-commit
	chmod +x .git/hooks/pre-commit
	git hook run pre-commit >>../output 2>&1
	mv .git/hooks/pre-commit.legacy .git/hooks/pre-commit
	git -c core.hooksPath=/dev/null hook run pre-commit >>../output 2>&1
	assert_exit 0 '^1$' grep -c '^GATE OK' ../output
fi

# Any git warns after lefthook has replaced the script. A recent one also runs the gate.
printf 'pre-commit:\n  commands:\n    a:\n      run: "true"\n' >lefthook.yml
lefthook install
assert_exit 0 'doctor --fix' commit_file a.md '# A'
if has_config_hooks; then assert_gate_runs; fi
husky
assert_exit 0 'GATE NOTE hook=replaced' git nova-check gate
if has_config_hooks; then assert_gate_runs; fi
git nova-kit doctor --fix
assert_exit 1 '^0$' grep -c fallback .git/config
assert_gate_runs
