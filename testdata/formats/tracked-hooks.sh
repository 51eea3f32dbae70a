git init -q -b main repository
cd repository
mkdir .githooks
printf '#!/bin/sh\ntouch ../user-hook\nexit 0\n' >.githooks/pre-commit
chmod +x .githooks/pre-commit
git add .
git commit -q -m 'Add a hook'
git tag original
git config core.hooksPath .githooks
git nova-kit init --profile self
commit_kit_files
assert_hooks_run
test -e ../user-hook
if git help --config | grep -q '^hook\..*\.command'; then
	git diff --exit-code original -- .githooks
fi

git clone -q -c core.hooksPath=.githooks . ../colleague
(cd ../colleague; commit_file bad.md '[x](missing.md)')
assert_kit_lifecycle

# Uninstall also removes a script that was copied manually.
git init -q ../scripts
git -C ../scripts nova-kit init
sed 's/^check=.*/check=git-nova-check/' ../scripts/.git/hooks/pre-commit >.githooks/pre-merge-commit
git nova-kit uninstall
test ! -e .githooks/pre-merge-commit
