mkdir shared
git config --file global core.hooksPath "$PWD/shared"
git config --file global include.path "$GIT_CONFIG_GLOBAL"
export GIT_CONFIG_GLOBAL=$PWD/global
git init -q -b main repository
cd repository
assert_exit 1 'core.hooksPath is set in .*global, outside the repository; add this line' git nova-kit init
advice=$output
test -z "$(ls -A ../shared)"
assert_exit 1 'DOCTOR FAIL' git nova-kit doctor

# The suggested lines run the gate only in this repository.
for name in pre-commit pre-merge-commit pre-applypatch post-commit; do
	{ echo '#!/bin/sh'; printf '%s\n' "$advice" | sed -n "s/^KIT FAIL [^ ]*\/$name: .*executable: //p"; } >../shared/$name
	chmod +x ../shared/$name
done
assert_hooks_run
git init -q ../unrelated
(cd ../unrelated; commit_file bad.md '[x](missing.md)')
git nova-kit init
assert_exit 0 'DOCTOR \?\? live proof of the hook' git nova-kit doctor
git nova-kit uninstall
test -e ../shared/pre-commit
