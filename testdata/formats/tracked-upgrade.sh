# The first release put a script for one machine into a tracked hooks directory.
git init -q -b main repository
cd repository
printf '#!/bin/sh\ntouch ../user-hook\n' >.git/hooks/pre-commit
chmod +x .git/hooks/pre-commit
git nova-kit init --profile self
mkdir .githooks .githooks.before-nova
sed 's/hooks.before-nova/.githooks.before-nova/' .git/hooks/pre-commit >.githooks/pre-commit
chmod +x .githooks/pre-commit
mv .git/hooks/pre-merge-commit .githooks/
mv .git/hooks.before-nova/pre-commit .githooks.before-nova/
rm -r .git/hooks .git/hooks.before-nova
git config core.hooksPath .githooks

git nova-kit doctor --fix
test ! -e .githooks.before-nova
assert_exit 0 '^0$' sh -c 'cat .githooks/* | grep -c ^check= || :'
assert_gate_runs
test -e ../user-hook
